#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "knowledge/build_changes.h"
#include "model/cmake_facts.h"
#include "model/source_facts.h"
#include "rules/rule.h"
#include "text/lines.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool hasOwnCcclFolder(const Project &project, const Step &step) {
  return llvm::any_of(step.includeFolders, [&](const SearchFolder &each) {
    // A checkout that is meant to lie beside the project or the toolkit, and does not, leaves the toolkit's copy in
    // use.
    const Path root = project.settings.root;
    const bool liesBeside = each.folder.parent() == root.parent() || each.text.str().find("/../") != std::string::npos;
    if (liesBeside && !each.folder.empty() && !each.folder.isWithin(root) && !project.files.isFolder(each.folder))
      return false;
    // A variable that is not set leaves just "/cccl".
    return each.text.str() != "/cccl" &&
           matches("(^|/)(cccl|thrust|cub|libcudacxx)[-0-9.]*(/include)?/?$", llvm::StringRef(each.text.str()).lower());
  });
}

/// The toolkit's include folder, known by its path or by the variable that it is written with.
const SearchFolder *findToolkitFolder(const Project &project, const Step &step) {
  const auto found = llvm::find_if(step.includeFolders, [&](const SearchFolder &each) {
    if (!matches("/include/?$", each.text.str()) || each.folder.isWithin(project.settings.root))
      return false;
    const Span last = each.text.pieces().back().origin;
    const std::string_view line = last ? project.files.text(lineAround(project.files, last)) : "";
    return llvm::StringRef(each.text.str()).contains_insensitive("cuda") ||
           matches("cuda[a-z_]*[)}]?(/targets/[^/]*)?/include", llvm::StringRef(line).lower());
  });
  return found == step.includeFolders.end() ? nullptr : &*found;
}

Finding report(const Project &project, const Step &step, const SearchFolder &folder, const Include &include) {
  const Version since = releaseThatBrought("cccl-folder");
  const Span written = folder.text.pieces().back().origin;
  Finding finding{.span = include.span,
                  .subject = include.name,
                  .message =
                      fmt::format("CUDA {} moved <{}> to include/cccl, where only nvcc looks by itself; give the host "
                                  "compiler that folder",
                                  since.str(), include.name),
                  .since = since,
                  .related = {{written ? written : step.command.origin, "the toolkit's include folder is given here"}}};
  if (const std::optional<Edit> edit = editorOf(step).addSubfolder(project.files, step, folder, "cccl"))
    finding.fix = Fix{"add the include/cccl folder", {*edit}};
  else
    finding.manual =
        "the folder is not written where it can be edited\nadd the toolkit's include/cccl beside its include";
  return finding;
}

std::vector<Finding> check(const Project &project) {
  if (project.settings.to < releaseThatBrought("cccl-folder"))
    return {};
  std::map<std::pair<Span, Condition>, Finding> findings;
  for (const Unit &unit : project.sources.units) {
    const auto include = llvm::find_if(unit.includes, [](const Include &each) {
      return each.resolved.empty() && ccclLibraryOf(each.name).value_or(CcclLibrary()).hasMoved;
    });
    if (include == unit.includes.end())
      continue;
    for (const size_t index : unit.steps) {
      const Step &step = project.build.steps[index];
      const SearchFolder *folder = step.driver == Driver::Nvcc ? nullptr : findToolkitFolder(project, step);
      if (!folder || hasOwnCcclFolder(project, step) || step.hasUnknownWords)
        continue;
      const Condition &condition = unit.condition.isDefault() ? step.command.condition : unit.condition;
      Finding finding = report(project, step, *folder, *include).under(condition);
      const Span cause = finding.fix ? finding.fix->edits.front().span : finding.related.front().span;
      const auto [entry, isNew] = findings.try_emplace({cause, condition}, std::move(finding));
      const RelatedPlace place{include->span, fmt::format("<{}> is in include/cccl too", include->name)};
      if (entry->second.span != place.span && !llvm::is_contained(entry->second.related, place))
        entry->second.related.push_back(place);
    }
  }
  const auto all = llvm::make_second_range(findings);
  return {all.begin(), all.end()};
}

} // namespace

Rule movedCcclHeaders() { return {check}; }

} // namespace culift::rules
