#include "knowledge/binary_interface.h"
#include "knowledge/table.h"
#include "model/file_kinds.h"
#include "rules/pins/script_lines.h"
#include "rules/rule.h"
#include "text/lines.h"
#include "text/matches.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// "libcudart.so.12" for that name, a path to it, or "cudart64_12.dll".
std::string sonameIn(const std::string &text) {
  std::vector<std::string> groups;
  if (matches(R"(^([^ ]*/)?(lib[A-Za-z]+\.so\.[0-9]+(\.[0-9])?)[0-9.]*$)", text, &groups))
    return lifetimeOfSoname(groups[2]) ? groups[2] : groups[2].substr(0, groups[2].size() - groups[3].size());
  if (matches(R"(^([^ ]*[/\])?([A-Za-z]+)64_(1[0-9])[0-9_]*\.dll$)", text, &groups))
    return fmt::format("lib{}.so.{}", groups[2], groups[3]);
  return "";
}

std::string_view successorOfSoname(std::string_view stem, Version target) {
  for (const Row &row : readTable("sonames"))
    if (row["soname"].starts_with(stem) && !lifetimeOfSoname(row["soname"]).value_or(Lifetime()).isMissingFrom(target))
      return row["soname"];
  return "";
}

void checkFile(const Project &project, Path file, std::vector<Finding> &findings) {
  const Version target = project.settings.to;
  const std::vector<WrittenString> strings = stringsOf(project.files, file);
  const auto goneIn = [&](const std::string &text) {
    const std::optional<Lifetime> lifetime = lifetimeOfSoname(sonameIn(text));
    return lifetime && lifetime->isGoneBy(target) ? lifetime->goneIn : std::nullopt;
  };
  for (const WrittenString &string : strings) {
    const std::optional<Version> gone = llvm::StringRef(string.text).contains(".so.") || string.text.ends_with(".dll")
                                            ? goneIn(string.text)
                                            : std::nullopt;
    if (!gone || matches("exists|is_?file", project.files.text(lineAround(project.files, string.span))))
      continue;
    const std::string soname = sonameIn(string.text), stem = soname.substr(0, soname.find(".so") + 3);
    const std::string start = string.text.ends_with(".dll") ? stem.substr(3, stem.size() - 6) + "64_" : stem;
    if (llvm::any_of(strings, [&](const WrittenString &other) {
          return llvm::StringRef(other.text).contains(start) && !llvm::is_contained(other.text, ' ') &&
                 !goneIn(other.text);
        }))
      continue;
    const std::string_view successor = successorOfSoname(stem, target);
    findings.push_back(
        {.severity = Severity::Warning,
         .span = string.span,
         .subject = soname,
         .message = fmt::format("CUDA {} has no '{}'{}", target.str(), string.text,
                                successor.empty() || start != stem ? "" : fmt::format("; try '{}' as well", successor)),
         .since = gone});
  }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Path file : project.inventory->files) {
    const llvm::StringRef text = isSourceFile(file) || isPythonOrCython(file) ? project.files.text(file) : "";
    if ((text.contains(".so.") || text.contains(".dll")) &&
        llvm::any_of(std::array{"dlopen", "dlmopen", "DLL", "LoadLibrary", "load_library", "SoftLink", "softLink",
                                "Softlink", "softlink", "libname"},
                     [&](llvm::StringRef loader) { return text.contains(loader); }))
      checkFile(project, file, findings);
  }
  return findings;
}

} // namespace

Rule oldLibraryName() { return {check}; }

} // namespace culift::rules
