#include "machine/diagnosis.h"

#include "knowledge/binary_interface.h"
#include "text/shell_quoting.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace culift {
namespace {

using Means = ToolkitSelection::Means;

class Doctor {
public:
  Doctor(const MachineSurvey &survey, const Settings &settings)
      : survey_(survey), settings_(settings), release_(*findRelease(settings.to)), target_(settings.to.str()) {
    // Of two copies of the target, one that is whole is the one to recommend.
    for (const InstalledToolkit &each : survey.toolkits)
      if (asKnownRelease(each.toolkit.release) == settings.to && !each.toolkit.nvcc.empty() &&
          (!wanted_ || (!wanted_->oddParts.empty() && each.oddParts.empty())))
        wanted_ = &each;
  }

  std::vector<MachineProblem> run() && {
    checkToolkits();
    for (const ToolkitSelection &selection : survey_.selections)
      checkSelection(selection);
    for (const HostCompiler &compiler : survey_.hostCompilers)
      checkHostCompiler(compiler);
    checkDriver();
    checkGpus();
    std::ranges::stable_sort(problems_, std::greater(), &MachineProblem::severity);
    return std::move(problems_);
  }

private:
  void add(Severity severity, std::string_view check, std::string message, std::string remedy) {
    problems_.push_back({severity, check, std::move(message), std::move(remedy)});
  }

  void checkToolkits() {
    if (!wanted_)
      add(Severity::Error, "toolkit", fmt::format("no nvcc of CUDA {} is installed", target_),
          fmt::format("install the CUDA {} toolkit, or set CUDA_HOME if it is in an unusual place; 'culift check' and "
                      "'culift fix' work without it",
                      target_));
    for (const auto &[toolkit, oddParts] : survey_.toolkits) {
      if (oddParts.empty())
        continue;
      const bool breaks = toolkit.release == settings_.to && std::ranges::any_of(oddParts, [&](const auto &part) {
                            return breaksToolkit(part, settings_.to);
                          });
      add(breaks ? Severity::Error : Severity::Warning, "toolkit",
          fmt::format("{} is only partly CUDA {}: it has the {}", toolkit.root.str(), toolkit.release.str(),
                      listOfParts(oddParts)),
          fmt::format("install CUDA {} again into an empty folder", toolkit.release.str()));
    }
  }

  std::string remedyFor(const ToolkitSelection &selection) const {
    const Toolkit &toolkit = wanted_->toolkit;
    const std::string root = shellQuoted(toolkit.root.str());
    switch (selection.means) {
    case Means::SearchPath:
      return fmt::format("export PATH={}:\"$PATH\"", shellQuoted((toolkit.root / "bin").str()));
    case Means::Variable:
      return fmt::format("export {}={}{}", selection.name, root, selection.name == "CUDACXX" ? "/bin/nvcc" : "");
    case Means::Link:
      return selection.path == Path(selection.name) && selection.release
                 ? fmt::format("move that folder aside, then: sudo ln -s {} {}", root, shellQuoted(selection.name))
                 : fmt::format("sudo ln -sfn {} {}", root, shellQuoted(selection.name));
    case Means::LibraryPath:
      break;
    }
    return fmt::format("take {} out of LD_LIBRARY_PATH, unless programs built with that release still need it",
                       selection.path.str());
  }

  /// Until the target is installed nothing can select it, and then only a mix of other releases is worth a word.
  void checkSelection(const ToolkitSelection &selection) {
    const ToolkitSelection &onPath = survey_.selections.front();
    if (!wanted_) {
      if (selection.release && onPath.release && selection.release != onPath.release)
        add(Severity::Warning, "selection",
            fmt::format("{} selects CUDA {}, but PATH selects {}", selection.name, selection.release->str(),
                        onPath.release->str()),
            fmt::format("point both at CUDA {} once it is installed", target_));
      return;
    }
    const bool isPath = selection.means == Means::SearchPath;
    if ((selection.release && asKnownRelease(*selection.release) == settings_.to) ||
        (selection.path.empty() && !isPath))
      return;
    const std::string message =
        selection.release ? fmt::format("{} selects CUDA {}, not {}", selection.name, selection.release->str(), target_)
        : selection.path.empty()
            ? "no nvcc is on PATH"
            : fmt::format("{} leads to {}, which is no CUDA toolkit", selection.name, selection.path.str());
    add(isPath && selection.release ? Severity::Error : Severity::Warning, "selection", message, remedyFor(selection));
  }

  void checkHostCompiler(const HostCompiler &compiler) {
    const std::string range = compiler.rangeOf(release_);
    const Path accepted = findAcceptedCompiler(release_);
    const std::string remedy = accepted.empty()
                                   ? fmt::format("install one of {}, and name it to nvcc with -ccbin", range)
                                   : fmt::format("give nvcc -ccbin {0}, and CMake -DCMAKE_CUDA_HOST_COMPILER={0}",
                                                 shellQuoted(accepted.str()));
    if (compiler.program.empty())
      add(Severity::Error, "host-compiler",
          fmt::format("nvcc needs a host compiler, and '{}' (from {}) is not found", compiler.name,
                      compiler.selectedBy),
          remedy);
    else if (compiler.family.empty())
      add(Severity::Note, "host-compiler",
          fmt::format("{} is neither gcc nor clang, so it was not checked", compiler.program.str()),
          fmt::format("look it up in the installation guide of CUDA {}", target_));
    else if (const int order = compiler.compareWith(release_); order != 0)
      add(Severity::Error, "host-compiler",
          fmt::format("{} {} is too {} for CUDA {}, which takes {}", compiler.family, compiler.version,
                      order < 0 ? "old" : "new", target_, range),
          remedy);
  }

  void checkDriver() {
    const GpuDriver &driver = survey_.driver;
    const std::string remedy = release_.driver.empty()
                                   ? fmt::format("install the NVIDIA driver of CUDA {}", target_)
                                   : fmt::format("install NVIDIA driver {} or newer", release_.driver);
    const std::string_view minimum = release_.compatibleDriver.empty() ? release_.driver : release_.compatibleDriver;
    if (!survey_.stubFolder.empty())
      add(Severity::Error, "driver", "LD_LIBRARY_PATH leads to the toolkit's stub of libcuda, which hides the driver",
          fmt::format("take {} out of LD_LIBRARY_PATH", survey_.stubFolder.str()));
    if (!driver.isInstalled)
      add(Severity::Note, "driver",
          fmt::format("no GPU was found ({}), so programs build here but do not run", driver.problem),
          fmt::format("run 'culift doctor' on the machines that run them too; they need driver {} or newer", minimum));
    else if (driver.version.empty())
      add(Severity::Warning, "driver", fmt::format("no GPU can be used: {}", driver.problem),
          fmt::format("restart the machine if the driver was just upgraded; else {}", remedy));
    else if (compareDotted(driver.version, minimum) < 0)
      add(Severity::Error, "driver",
          fmt::format("driver {} cannot run programs of CUDA {}, which need {}", driver.version, target_, minimum),
          remedy);
    else if (release_.driver.empty())
      add(Severity::Note, "driver",
          fmt::format("driver {} runs machine code of CUDA {}; whether it compiles its PTX is not known",
                      driver.version, target_),
          "build machine code for each GPU");
    else if (compareDotted(driver.version, release_.driver) < 0)
      add(Severity::Warning, "driver",
          fmt::format("driver {} runs machine code of CUDA {}, but cannot compile its PTX", driver.version, target_),
          fmt::format("build machine code for each GPU, or {}", remedy));
  }

  void checkGpus() {
    std::set<int> seen;
    for (const Gpu &gpu : survey_.driver.gpus)
      if (gpu.architecture == 0)
        add(Severity::Note, "gpu", fmt::format("the driver is too old to give the architecture of {}", gpu.name),
            "name it with --gpus");
      else if (seen.insert(gpu.architecture).second)
        checkArchitecture(gpu.architecture, fmt::format("{} (sm_{})", gpu.name, gpu.architecture));
    for (const int number : settings_.gpus)
      if (seen.insert(number).second)
        checkArchitecture(number, fmt::format("sm_{}, named in --gpus,", number));
  }

  void checkArchitecture(int number, const std::string &name) {
    const Architecture *architecture = findArchitecture(number);
    if (!architecture || architecture->first > settings_.to) {
      add(Severity::Warning, "gpu",
          fmt::format("{} is newer than CUDA {}, which builds no machine code for it", name, target_),
          fmt::format("include PTX in the build, or move to {}",
                      architecture ? fmt::format("CUDA {} or newer", architecture->first.str()) : "a newer release"));
    } else if (!architecture->isBuiltBy(settings_.to)) {
      const auto last = std::ranges::find_if(releases().rbegin(), releases().rend(), [&](const Release &each) {
        return architecture->isBuiltBy(each.version);
      });
      add(Severity::Error, "gpu",
          fmt::format("{} is too old for CUDA {}, which builds no code that it can run", name, target_),
          fmt::format("stay on {} for this GPU, or replace it with one of sm_{} or newer",
                      last == releases().rend() ? "an older release" : "CUDA " + last->version.str(),
                      architecturesBuiltBy(settings_.to).front()));
    } else if (architecture->deprecated && *architecture->deprecated <= settings_.to) {
      add(Severity::Warning, "gpu",
          fmt::format("{} is deprecated since CUDA {}", name, architecture->deprecated->str()),
          architecture->removed ? fmt::format("replace it before moving to CUDA {}", architecture->removed->str())
                                : "plan to replace it");
    }
  }

  const MachineSurvey &survey_;
  const Settings &settings_;
  const Release &release_;
  std::string target_;
  const InstalledToolkit *wanted_ = nullptr;
  std::vector<MachineProblem> problems_;
};

} // namespace

std::vector<MachineProblem> diagnose(const MachineSurvey &survey, const Settings &settings) {
  return Doctor(survey, settings).run();
}

} // namespace culift
