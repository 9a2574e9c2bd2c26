#pragma once

#include "machine/toolkits.h"
#include "validate/project_copy.h"
#include "validate/runner.h"

namespace culift {

/// The toolkit at `nvcc`, or the first on this machine if that is empty. An error unless it is of that release.
llvm::Expected<Toolkit> chooseToolkit(std::string_view nvcc, Version release);
/// The toolkit at `nvcc`, which may be a path, a toolkit's folder or a name in PATH.
llvm::Expected<Toolkit> namedToolkit(std::string_view nvcc);

/// The folder that holds the toolkit's runtime libraries. Empty if the linker finds them unaided.
Path libraryFolderOf(const Toolkit &toolkit);

/// The variables under which builds pick this toolkit, and none of them leads into the original of `copy`.
llvm::Expected<Environment> environmentFor(const Toolkit &toolkit, const ProjectCopy &copy);

} // namespace culift
