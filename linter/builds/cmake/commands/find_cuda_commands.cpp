// The macros of FindCUDA. They call nvcc in custom commands, with the flags as they stand at the call, and hand the
// objects to an ordinary target.

#include "builds/capabilities.h"
#include "builds/cmake/commands/commands.h"
#include "builds/cmake/toolkit.h"

#include <fmt/format.h>

namespace culift::cmake {

namespace {

/// The module pastes flags into a script, so blanks separate them as semicolons do.
void appendFlags(Words &words, const TracedText &flags) {
  for (const TracedText &item : splitList(flags))
    llvm::append_range(words, splitShellWords(item));
}

/// One call of cuda_wrap_srcs, made by the project or by another macro.
class Wrapping {
public:
  /// `target` is empty for cuda_compile, whose include folders and definitions are then the directory's.
  Wrapping(Interpreter &cmake, std::string target, Values arguments)
      : cmake_(cmake), target_(std::move(target)),
        keywords_(arguments, {"OPTIONS", "DEBUG", "RELEASE", "RELWITHDEBINFO", "MINSIZEREL"}),
        separable_(cmake.get("CUDA_SEPARABLE_COMPILATION")) {
    if (!cmake.hasFindCuda)
      loadPackage(cmake, "CUDA");
    collectFlags();
  }

  /// Returns what nvcc makes, and leaves the other arguments in `others`.
  Words compile(std::string_view format) {
    Words outputs;
    for (const TracedText &source : keywords_.leading()) {
      const auto found = cmake_.directory().sourceProperties.find(cmake_.sourcePath(source));
      const Properties none;
      const Properties &properties = found == cmake_.directory().sourceProperties.end() ? none : found->second;
      const TracedText &ownFormat = properties["CUDA_SOURCE_PROPERTY_FORMAT"];
      if ((!source.str().ends_with(".cu") && ownFormat.empty()) || !source.isKnown() || !cmake_.spend(flags_.size()) ||
          truthOf(properties["HEADER_FILE_ONLY"]) == true)
        others.push_back(source);
      else
        outputs.push_back(compileOne(source, ownFormat.empty() ? std::string(format) : ownFormat.str()));
    }
    return outputs;
  }

  /// Returns the object that it makes.
  TracedText deviceLink(const Words &objects) {
    const TracedText output((folder() / (target_ + "_intermediate_link.o")).str());
    Words words = flags_;
    words.emplace_back("-dlink");
    llvm::append_range(words, objects);
    add(std::move(words), output);
    return output;
  }

  const TracedText &separable() const { return separable_; }

  Words others;

private:
  Path folder() const { return cmake_.directory().binary / fmt::format("CMakeFiles/{}.dir", name()); }
  std::string name() const { return target_.empty() ? fmt::format("cuda_compile_{}", cmake_.here().offset) : target_; }

  void collectFlags() {
    const std::string buildType = toUpper(cmake_.get("CMAKE_BUILD_TYPE")).str();
    TracedText nvcc = cmake_.get("CUDA_NVCC_EXECUTABLE");
    flags_ = {nvcc.str().ends_with("nvcc") ? nvcc : TracedText("nvcc")};
    appendFlags(flags_, cmake_.get("CUDA_NVCC_FLAGS"));
    appendFlags(flags_, joinList(keywords_["OPTIONS"]));
    if (!buildType.empty()) {
      appendFlags(flags_, cmake_.get("CUDA_NVCC_FLAGS_" + buildType));
      appendFlags(flags_, joinList(keywords_[buildType]));
    }
    for (const char *type : {"Debug", "Release"})
      if (const std::string upper = llvm::StringRef(type).upper();
          keywords_.has(upper) || !cmake_.get("CUDA_NVCC_FLAGS_" + upper).empty())
        cmake_.offerSwitch("CMAKE_BUILD_TYPE", type);
    if (const TracedText *propagates = cmake_.find("CUDA_PROPAGATE_HOST_FLAGS");
        !propagates || truthOf(*propagates) == true)
      propagateHostFlags(buildType);
  }

  /// The module makes C++11 a flag of nvcc's, unless one names it already. Any other dialect goes to the host compiler.
  void propagateHostFlags(const std::string &buildType) {
    const auto isCxx11 = [](const TracedText &flag) { return flag.str().ends_with("-std=c++11"); };
    const TracedText flags =
        cmake_.get("CMAKE_CXX_FLAGS") + TracedText(" ") + cmake_.get("CMAKE_CXX_FLAGS_" + buildType);
    for (const TracedText &flag : splitShellWords(flags)) {
      if (isCxx11(flag) && llvm::none_of(flags_, isCxx11))
        flags_.insert(flags_.begin() + 1, flag);
      else if (!isCxx11(flag) && flag.str().starts_with("-std="))
        flags_.push_back(TracedText("-Xcompiler=") + flag);
      else if (flag.str().starts_with("-D") || flag.str().starts_with("-I"))
        flags_.push_back(flag);
    }
  }

  void addFromProperty(Words &words, std::string_view option, std::string_view property) const {
    const TracedText list = target_.empty() ? cmake_.directory().properties[property]
                                            : TracedText(fmt::format("$<TARGET_PROPERTY:{},{}>", target_, property));
    words.push_back(TracedText("$<LIST:TRANSFORM,") + list + TracedText(fmt::format(",PREPEND,{}>", option)));
  }

  TracedText compileOne(const TracedText &source, const std::string &format) {
    const Path file = cmake_.sourcePath(source);
    const std::string extension = format == "OBJ" ? "o" : llvm::StringRef(format).lower();
    const std::string below =
        replaceAll(TracedText(file.parent().relativeTo(cmake_.directory().source)), "..", TracedText("__")).str();
    const TracedText output(
        (folder() / below / fmt::format("{}_generated_{}.{}", name(), file.name(), extension)).str());
    Words words = flags_;
    const Truth isSeparable = truthOf(separable_);
    words.push_back(format != "OBJ" ? TracedText("-" + extension)
                    : isSeparable   ? TracedText(*isSeparable ? "-dc" : "-c", separable_.origin())
                                    : TracedText("-c;") + separable_);
    if (!source.str().ends_with(".cu"))
      words.emplace_back("-x=cu");
    words.emplace_back("-DNVCC");
    addFromProperty(words, "-D", "COMPILE_DEFINITIONS");
    addFromProperty(words, "-I", "INCLUDE_DIRECTORIES");
    for (const TracedText &folder : splitList(cmake_.get("CUDA_NVCC_INCLUDE_DIRS_USER")))
      words.push_back(TracedText("-I") + folder);
    words.emplace_back(file.str(), source.origin());
    add(std::move(words), output);
    return output;
  }

  void add(Words words, const TracedText &output) {
    words.emplace_back("-o");
    words.push_back(output);
    cmake_.project.customCommands.push_back(
        {std::move(words), cmake_.directory().binary, cmake_.here(), &cmake_.directory(), target_});
  }

  Interpreter &cmake_;
  std::string target_;
  Keywords keywords_;
  TracedText separable_;
  Words flags_;
};

void addToolkitHeaders(Interpreter &cmake) {
  const TracedText headers = cmake.get("CUDA_INCLUDE_DIRS");
  if (cmake.directory().properties["INCLUDE_DIRECTORIES"].str().find(headers.str()) == std::string::npos)
    cmake.call("_include_directories", {&headers, 1});
}

void addWrappedTarget(Interpreter &cmake, Values arguments) {
  const bool isExecutable = cmake.builtinName() == "cuda_add_executable";
  if (cmake.project.findTarget(arguments[0].str()))
    return;
  Wrapping wrapping(cmake, arguments[0].str(), arguments.subspan(1));
  addToolkitHeaders(cmake);
  Words objects = wrapping.compile("OBJ");
  const bool isSeparable = truthOf(wrapping.separable()) != false;
  if (isSeparable && !objects.empty())
    objects.push_back(wrapping.deviceLink(objects));
  Words declared{arguments[0]};
  llvm::append_range(declared, llvm::concat<TracedText>(wrapping.others, objects));
  Target *target = declareTarget(cmake, declared, isExecutable);
  if (!target)
    return;
  target->usesFindCuda = true;
  target->properties.values["CUDA_SEPARABLE_COMPILATION"] = wrapping.separable();
  target->properties.values["LINKER_LANGUAGE"] = TracedText(cmake.project.languages.contains("CXX") ? "CXX" : "C");
  Words libraries{arguments[0], cmake.get("CUDA_LIBRARIES")};
  if (isSeparable && !isExecutable)
    libraries.push_back(cmake.get("CUDA_cudadevrt_LIBRARY"));
  cmake.call("_target_link_libraries", libraries);
}

void wrapSources(Interpreter &cmake, Values arguments) {
  cmake.set(arguments[2].str(),
            joinList(Wrapping(cmake, arguments[0].str(), arguments.subspan(3)).compile(arguments[1].str())));
}

void compile(Interpreter &cmake, Values arguments) {
  const std::string format = cmake.builtinName().substr(strlen("cuda_compile_")).upper();
  cmake.set(arguments[0].str(),
            joinList(Wrapping(cmake, "", arguments.subspan(1)).compile(format.empty() ? "OBJ" : format)));
}

void includeDirectories(Interpreter &cmake, Values arguments) {
  for (const TracedText &folder : arguments)
    if (folder.isKnown())
      cmake.append("CUDA_NVCC_INCLUDE_DIRS_USER", ";", TracedText(cmake.sourcePath(folder).str(), folder.origin()));
}

void selectArchitectureFlags(Interpreter &cmake, Values arguments) {
  const TracedText list = joinList(arguments.subspan(1));
  cmake.set(arguments[0].str(),
            joinList(gencodeForCapabilities(list.empty() ? TracedText("Auto") : list, /*namesBringPtx=*/false)));
  cmake.setUnknown(arguments[0].str() + "_readable");
  if ((list.empty() || list.str() == "Auto") && cmake.branch() == 0)
    cmake.project.facts.gpuDetections.push_back({cmake.here()});
}

void addLibraryToTarget(Interpreter &cmake, Values arguments) {
  const bool isCublas = cmake.builtinName().contains("cublas");
  cmake.call("_target_link_libraries",
             Words{arguments[0], cmake.get(isCublas ? "CUDA_CUBLAS_LIBRARIES" : "CUDA_CUFFT_LIBRARIES")});
}

} // namespace

Builtins findCudaCommands() {
  return {{"cuda_add_executable", 1, addWrappedTarget},
          {"cuda_add_library", 1, addWrappedTarget},
          {"cuda_wrap_srcs", 3, wrapSources},
          {"cuda_compile", 1, compile},
          {"cuda_compile_ptx", 1, compile},
          {"cuda_compile_cubin", 1, compile},
          {"cuda_compile_fatbin", 1, compile},
          {"cuda_include_directories", 1, includeDirectories},
          {"cuda_select_nvcc_arch_flags", 1, selectArchitectureFlags},
          {"cuda_add_cublas_to_target", 1, addLibraryToTarget},
          {"cuda_add_cufft_to_target", 1, addLibraryToTarget}};
}

} // namespace culift::cmake
