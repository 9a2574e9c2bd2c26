#include "binary/toolkit_uses.h"

#include "binary/toolkit.h"

#include <map>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Program.h>

namespace culift {
namespace {

using Role = ToolkitUse::Role;

bool isInsideToolkit(llvm::StringRef part) {
  return llvm::is_contained({"", ".", "bin", "nvcc", "include", "lib", "lib64", "stubs", "targets"}, part) ||
         part.ends_with("-linux") || part.ends_with("-linux-gnu") || part.starts_with("libcuda");
}

/// The part of a path that names the toolkit's own folder: "cuda-12" in /opt/cuda-12/lib64.
TracedText toolkitFolderIn(const TracedText &path) {
  for (llvm::StringRef rest = path.str(); !rest.empty();) {
    const size_t start = rest.rfind('/') + 1;
    if (!isInsideToolkit(rest.substr(start)))
      return path.substr(start, rest.size() - start);
    rest = rest.take_front(start).rtrim('/');
  }
  return {};
}

/// Whether a folder of that name gets new contents in an upgrade.
bool isMovedByUpgrade(llvm::StringRef folder) {
  return llvm::is_contained({"..", "cuda", "usr", "local", "nvidia-cuda-toolkit", "current", "latest", "default"},
                            folder);
}

/// Nowhere if all of it comes from the environment or from a command.
Span writtenAt(const TracedText &folder) {
  const auto written = llvm::find_if(llvm::reverse(folder.pieces()), [](const auto &piece) { return piece.verbatim; });
  return written == folder.pieces().rend() ? Span() : written->origin;
}

bool isRuntimeLibrary(Path file) {
  return !file.empty() && (file.name().starts_with("libcudart") || file.name() == "libcudadevrt.a");
}

bool linksRuntime(const Step &step) {
  if (step.action == Action::Compile || step.action == Action::Archive || step.action == Action::Other)
    return false;
  return step.driver == Driver::Nvcc || llvm::any_of(step.inputs, [](const Input &input) {
           return input.kind == Input::Kind::LibraryName && input.text.str().starts_with("cuda") &&
                  input.text.str() != "cuda";
         });
}

class Finder {
public:
  explicit Finder(const Settings &settings) : settings_(settings) {}

  void examine(const Step &step, size_t index) {
    if (step.driver == Driver::Nvcc) {
      const TracedText &program = step.command.words[step.programWord];
      if (const Path nvcc = compilerOf(step); program.str().find('/') != std::string::npos && !nvcc.empty())
        add(Role::Compiler, step, index, program, nvcc);
    }
    // The first folder that holds the file is the one that counts.
    for (const SearchFolder &folder : step.includeFolders)
      if (add(Role::Headers, step, index, folder.text, folder.folder))
        break;
    for (const SearchFolder &folder : step.libraryFolders)
      if (!linksRuntime(step) || add(Role::Libraries, step, index, folder.text, folder.folder))
        break;
    for (const Input &input : step.inputs)
      if (isRuntimeLibrary(input.file))
        add(Role::Libraries, step, index, input.text, input.file);
  }

  /// The nvcc that compiles what a host linker links is that of another step.
  void noteCompiler(const Step &step) {
    if (step.driver == Driver::Nvcc && !compilers_.contains(step.command.buildFile))
      compilers_[step.command.buildFile] = compilerOf(step);
  }

  std::vector<ToolkitUse> take() { return std::move(uses_); }

private:
  Path compilerOf(const Step &step) {
    const TracedText &program = step.command.words[step.programWord];
    if (!program.isKnown())
      return {};
    if (program.str().find('/') != std::string::npos)
      return step.command.directory / program.str();
    if (!onPath_) {
      const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName("nvcc");
      onPath_ = found ? Path(*found) : Path();
    }
    return *onPath_;
  }

  bool compilesWithTarget(const Step &step) {
    const Path nvcc = step.driver == Driver::Nvcc ? compilerOf(step) : compilers_[step.command.buildFile];
    if (nvcc.empty())
      return false;
    const auto [entry, isNew] = compilerReleases_.try_emplace(nvcc);
    if (isNew)
      entry->second = releaseOfProgram(realCompiler(nvcc));
    return entry->second == settings_.to;
  }

  const std::vector<ToolkitPart> &partsAt(Role role, Path path) {
    const auto [entry, isNew] = parts_.try_emplace({role, path});
    if (isNew && role == Role::Compiler)
      entry->second = partsOfToolkit(path);
    else if (isNew)
      if (const std::optional<ToolkitPart> part = role == Role::Headers ? headersIn(path) : runtimeAt(path))
        entry->second = {*part};
    return entry->second;
  }

  /// False if the search for a toolkit goes on past `path`.
  bool add(Role role, const Step &step, size_t index, const TracedText &text, Path path) {
    if (path.empty())
      return false;
    const TracedText folder = toolkitFolderIn(text);
    const Span written = writtenAt(folder);
    const bool isPinned = (written && !isMovedByUpgrade(folder.str())) || path.isWithin(settings_.root);
    // The readers of build files put /usr/local/cuda for CUDA_HOME and for where nvcc is, whatever the disk holds.
    if (!isPinned && (role == Role::Compiler || (!written && folder.str() == "cuda")))
      return true;
    const std::vector<ToolkitPart> &parts = partsAt(role, path);
    if (parts.empty())
      return false;
    const Span origin = written ? written : folder.origin() ? folder.origin() : text.origin();
    if (isPinned || (parts.front().release != settings_.to && compilesWithTarget(step)))
      uses_.push_back({role, index, text, path, origin ? origin : step.command.origin, isPinned, parts});
    return true;
  }

  const Settings &settings_;
  std::optional<Path> onPath_;
  std::map<Path, Path> compilers_;
  std::map<Path, std::optional<Version>> compilerReleases_;
  std::map<std::pair<Role, Path>, std::vector<ToolkitPart>> parts_;
  std::vector<ToolkitUse> uses_;
};

} // namespace

std::vector<ToolkitUse> readToolkitUses(const Settings &settings, const BuildFacts &build) {
  Finder finder(settings);
  for (const Step &step : build.steps)
    finder.noteCompiler(step);
  for (const auto &[index, step] : llvm::enumerate(build.steps))
    finder.examine(step, index);
  return finder.take();
}

} // namespace culift
