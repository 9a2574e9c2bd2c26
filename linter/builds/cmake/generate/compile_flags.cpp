#include "builds/cmake/generate/compile_flags.h"

#include "builds/capabilities.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

/// What GCC and nvcc take without being told.
constexpr int64_t kDefaultDialect = 17;

void appendDefinitions(Words &words, Values definitions) {
  for (const TracedText &definition : definitions)
    words.push_back(definition.str().starts_with("-D") ? definition : TracedText("-D") + definition);
}

void appendIncludes(Words &words, Values folders) {
  llvm::StringSet<> seen;
  for (const TracedText &folder : folders)
    if (seen.insert(folder.str()).second)
      words.push_back(TracedText("-I") + folder);
}

/// 98 comes before 11.
int64_t yearOf(const TracedText &dialect) { return integerOf(dialect.str()).value_or(0) % 90; }

/// The <LANG>_STANDARD property, raised to what compile features ask for. Empty if the compiler's default will do.
TracedText dialectOf(Usage &usage, const Subject &subject, std::string_view language) {
  TracedText dialect = subject.target->properties[fmt::format("{}_STANDARD", language)];
  const std::string prefix = llvm::StringRef(language).lower() + "_std_";
  for (const TracedText &feature : usage.collect("COMPILE_FEATURES", subject)) {
    const TracedText wanted = feature.substr(prefix.size());
    if (feature.str().starts_with(prefix) && dialect.isKnown() &&
        (!wanted.isKnown() || yearOf(wanted) > (dialect.empty() ? kDefaultDialect : yearOf(dialect))))
      dialect = wanted;
  }
  return dialect;
}

/// Whether CMake spells out the compiler's default dialect, which then overrides a -std among the flags.
bool namesDefaultDialect(const Target &target, std::string_view language, bool isAskedFor, bool followsCxx) {
  if (!target.directory->variables.has("CMP0128"))
    return isAskedFor || followsCxx;
  const Properties &properties = target.properties;
  const std::string extensions = fmt::format("{}_EXTENSIONS", language);
  return (isAskedFor && truthOf(properties[fmt::format("{}_STANDARD_REQUIRED", language)]) != false) ||
         (properties.has(extensions) && truthOf(properties[extensions]) != true);
}

void appendDialect(Words &words, Usage &usage, const Subject &subject) {
  TracedText dialect = dialectOf(usage, subject, subject.language);
  // CUDA follows C++ unless it has a standard of its own.
  const bool followsCxx = dialect.empty() && subject.language == "CUDA" && usage.project().languages.contains("CXX");
  if (followsCxx)
    dialect = dialectOf(usage, subject, "CXX");
  const auto isDialect = [](const TracedText &word) { return word.str().find("-std") != std::string::npos; };
  if (subject.language != "C" && llvm::any_of(words, isDialect) &&
      (dialect.empty() || yearOf(dialect) == kDefaultDialect)) {
    const bool isNamed =
        namesDefaultDialect(*subject.target, followsCxx ? "CXX" : subject.language, !dialect.empty(), followsCxx);
    dialect = TracedText(isNamed ? std::to_string(kDefaultDialect) : "");
  }
  if (!dialect.empty())
    words.push_back(TracedText(subject.language == "C" ? "-std=c" : "-std=c++") + dialect);
}

void appendCudaFlags(Words &words, Usage &usage, const Subject &subject) {
  const Target &target = *subject.target;
  llvm::append_range(words, architectureFlags(usage.evaluate(target.properties["CUDA_ARCHITECTURES"], subject),
                                              usesDeviceLinkTimeOptimisation(target)));
  const TracedText &separable = target.properties["CUDA_SEPARABLE_COMPILATION"];
  if (const Truth isSeparable = truthOf(separable); isSeparable != false)
    words.push_back(isSeparable ? TracedText("-rdc=true", separable.origin()) : separable);
}

} // namespace

TracedText compilerFor(std::string_view language, const Properties &variables) {
  if (language != "CUDA")
    return TracedText(language == "C" ? "cc" : "c++");
  const TracedText &named = variables["CMAKE_CUDA_COMPILER"];
  return named.isKnown() && named.str().ends_with("/nvcc") ? named : TracedText("nvcc");
}

Words languageFlags(std::string_view language, const Properties &variables) {
  const std::string name = fmt::format("CMAKE_{}_FLAGS", language);
  Words words = splitShellWords(variables[name]);
  llvm::append_range(words, splitShellWords(variables[name + "_" + toUpper(variables["CMAKE_BUILD_TYPE"]).str()]));
  return words;
}

void appendOptions(Words &words, Values options) {
  for (const TracedText &option : options) {
    if (option.str().starts_with("LINKER:"))
      words.push_back(TracedText("-Wl,") + option.substr(strlen("LINKER:")));
    else
      llvm::append_range(words,
                         splitShellWords(option.substr(option.str().starts_with("SHELL:") ? strlen("SHELL:") : 0)));
  }
}

bool usesDeviceLinkTimeOptimisation(const Target &target) {
  return truthOf(target.properties["INTERPROCEDURAL_OPTIMIZATION"]) == true &&
         truthOf(target.properties["CUDA_SEPARABLE_COMPILATION"]) == true;
}

Words compileFlags(Usage &usage, const Subject &subject) {
  const Target &target = *subject.target;
  const Directory &directory = *target.directory;
  Words words{compilerFor(subject.language, directory.variables)};
  appendDefinitions(words, usage.collect("COMPILE_DEFINITIONS", subject));
  if (truthOf(directory.variables["CMAKE_INCLUDE_CURRENT_DIR"]) == true)
    appendIncludes(words, Words{TracedText(directory.binary.str()), TracedText(directory.source.str())});
  appendIncludes(words, usage.collect("INCLUDE_DIRECTORIES", subject));
  llvm::append_range(words, languageFlags(subject.language, directory.variables));
  appendDialect(words, usage, subject);
  if (subject.language == "CUDA")
    appendCudaFlags(words, usage, subject);
  appendOptions(words, splitList(directory.properties["DEFINITIONS"]));
  appendOptions(words, splitList(target.properties["COMPILE_FLAGS"]));
  appendOptions(words, usage.collect("COMPILE_OPTIONS", subject));
  if (target.hasUnknownFlags)
    words.push_back(TracedText::unknown());
  return words;
}

Words sourceFlags(Usage &usage, const Subject &subject, const Properties &source) {
  Words words;
  if (source.values.empty())
    return words;
  appendDefinitions(words, usage.evaluateList(source["COMPILE_DEFINITIONS"], subject));
  appendIncludes(words, usage.evaluateList(source["INCLUDE_DIRECTORIES"], subject));
  appendOptions(words, usage.evaluateList(source["COMPILE_FLAGS"], subject));
  appendOptions(words, usage.evaluateList(source["COMPILE_OPTIONS"], subject));
  return words;
}

} // namespace culift::cmake
