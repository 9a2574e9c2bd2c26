#pragma once

#include "model/build_facts.h"
#include "model/files.h"
#include "model/settings.h"
#include "model/source_facts.h"

namespace culift {

/// Lets the sources include what configuring would write.
void assumeGeneratedFiles(const Files &files, const BuildFacts &build);
/// A place in such a file becomes the line of its template.
void moveToTemplate(const Files &files, const BuildFacts &build, Finding &finding);

/// Marks what must not become an error because the target may never see it as written: uses of a CCCL that the
/// project pins, and sources that the build compiles only with older toolkits. Also notes what the build needs and the
/// tree lacks.
void markUnknownGround(const Settings &settings, const Files &files, const Inventory &inventory,
                       const BuildFacts &build, SourceFacts &sources);

} // namespace culift
