#include "knowledge/table.h"
#include "rules/pins/script_lines.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::optional<Edit> editFor(const ScriptLine &line, size_t at, std::string_view successor) {
  const Span package = line.tokens[1].span.through(line.tokens[at].span);
  if (line[0] != "from")
    return std::nullopt;
  if (line[2] == ".")
    return Edit{package, fmt::format("cuda.bindings.{}", successor)};
  const bool isRenamed = line[at + 1] == "as";
  if (at != 3 || line.tokens.size() != (isRenamed ? 6 : 4))
    return std::nullopt;
  return Edit{package, fmt::format("cuda.bindings {} {}{}", line[2], successor,
                                   isRenamed || line[at] == successor ? "" : fmt::format(" as {}", line[at]))};
}

void checkLine(const Project &project, const ScriptLine &line, std::vector<Finding> &findings) {
  const bool listsModules = line[0] == "from" && line[2] != ".";
  for (size_t at = 3; at < (listsModules ? line.tokens.size() : 4); ++at)
    for (const Row &row : findRows("python-modules", line[at])) {
      if (line[at - 1] == "as" || row.version("removed") > project.settings.to || (!listsModules && line[2] != "."))
        continue;
      Finding &finding = findings.emplace_back(
          Finding{.span = line.tokens[at].span,
                  .subject = fmt::format("cuda.{}", line[at]),
                  .message = fmt::format("cuda-python {} removed 'cuda.{}'; use 'cuda.bindings.{}'", row["removed"],
                                         line[at], row["successor"]),
                  .since = row.version("removed")});
      if (const std::optional<Edit> edit = editFor(line, at, row["successor"]))
        finding.fix = Fix{"import it from cuda.bindings", {*edit}, {"cuda-python is 12.6.1 or newer"}};
    }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Path file : project.inventory->files) {
    const llvm::StringRef text = isPythonOrCython(file) ? project.files.text(file) : "";
    // The project may have a package of that name itself.
    if (!(text.contains("from cuda") || text.contains("import cuda.")) ||
        project.files.isFile(file.parent() / "cuda/__init__.py") ||
        project.files.isFile(project.settings.root / "cuda/__init__.py") ||
        project.files.isFile(file.parent() / "cuda.py"))
      continue;
    for (const ScriptLine &line : linesOf(project.files, file))
      if (line.under({"from", "import", "cimport"}) == &line && line[1] == "cuda" &&
          !line.under({"try", "except", "if", "elif", "else", "IF", "ELIF", "ELSE"}))
        checkLine(project, line, findings);
  }
  return findings;
}

} // namespace

Rule removedPythonModule() { return {check}; }

} // namespace culift::rules
