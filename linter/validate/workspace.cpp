#include "validate/workspace.h"

#include "model/error.h"
#include "model/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace culift {

namespace fs = std::filesystem;

llvm::Expected<Workspace> Workspace::create(Path parent, Path projectRoot) {
  std::error_code error;
  const Path real(fs::weakly_canonical(parent.str(), error).string());
  if (!error && real.isWithin(Path(fs::weakly_canonical(projectRoot.str(), error).string())))
    return failure("the scratch folder {} is inside the project; name another with --scratch", parent.str());
  if (!error)
    fs::create_directories(real.str(), error);
  std::string name = (real / "culift-validate-XXXXXX").str();
  if (!error && mkdtemp(name.data()) == nullptr)
    error = llvm::errnoAsErrorCode();
  const Workspace workspace{Path(name)};
  if (!error)
    fs::create_directory(workspace.logs().str(), error);
  if (error)
    return failure("cannot make a scratch folder in {}: {}; name another with --scratch", parent.str(),
                   error.message());
  return workspace;
}

void Workspace::removeAllButLogs() const {
  std::error_code ignored;
  for (const Path entry : Files().list(top))
    if (entry != logs())
      fs::remove_all(entry.str(), ignored);
}

llvm::Error writeScratchFile(Path file, std::string_view text) {
  std::error_code ignored;
  fs::create_directories(file.parent().str(), ignored);
  std::ofstream stream(file.str(), std::ios::binary);
  stream << text;
  stream.close();
  return stream ? llvm::Error::success()
                : failure("cannot write {}: {}", file.str(), llvm::errnoAsErrorCode().message());
}

} // namespace culift
