#include "knowledge/build_changes.h"
#include "model/cmake_facts.h"
#include "model/source_facts.h"
#include "rules/rewrite/command_edits.h"
#include "rules/rewrite/statement_edits.h"
#include "rules/rule.h"
#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool hasOwnCcclFolder(const Step &step) {
  return llvm::any_of(step.includeFolders, [](const SearchFolder &each) {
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

Edit repeatWithSubfolder(const BuildText &text, Span word) {
  const Span item = asListElement(text, word);
  std::string copy(text.of(item));
  const size_t end = copy.find_last_not_of("\"'") + 1;
  return repeatAfter(text, item, copy.insert(end, copy[end - 1] == '/' ? "cccl" : "/cccl"));
}

/// Each of CMake's three ways to find the toolkit sets a variable of its own.
std::string_view includeVariableFor(const Files &files, const Step &step) {
  const CMakeTarget &target = *step.command.cmakeTarget;
  const auto finds = [&](std::string_view package) {
    return llvm::any_of(std::array{step.command.buildFile, target.declaration.file}, [&](Path file) {
      return matches(fmt::format(R"(find_package *\( *{}[ )])", package), llvm::StringRef(files.text(file)).lower());
    });
  };
  if (finds("cudatoolkit") ||
      llvm::any_of(target.linkItems, [](const TracedText &item) { return item.str().starts_with("CUDA::"); }))
    return "CUDAToolkit_INCLUDE_DIRS";
  return target.usesFindCuda || finds("cuda") ? "CUDA_TOOLKIT_INCLUDE" : "CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES";
}

std::optional<Edit> addFolderToTarget(const Files &files, const Step &step, const SearchFolder &folder) {
  const Span last = folder.text.pieces().back().origin;
  if (const auto text = BuildText::at(files, step, last)) {
    const Span statement = text->contextAt(last.offset).statement;
    if (text->commandOf(statement).ends_with("include_directories"))
      for (const Span word : text->wordsIn(text->between(text->all().find('(', statement.offset) + 1, statement.end())))
        if (word.contains(last))
          return repeatWithSubfolder(*text, word);
  }
  const CMakeTarget &target = *step.command.cmakeTarget;
  const std::optional<BuildText> text = BuildText::at(files, step, target.declaration);
  if (!text)
    return std::nullopt;
  return addLineAfter(*text, target.declaration,
                      fmt::format("target_include_directories({} SYSTEM PRIVATE ${{{}}}/cccl)",
                                  files.text(target.nameArgument), includeVariableFor(files, step)));
}

std::optional<Edit> addFolder(const Files &files, const Step &step, const SearchFolder &folder) {
  for (const Option &option : step.options)
    if (option.value.str() == folder.text.str())
      if (const auto written = findWritten(files, step, option);
          written && !matches("^-I[,%]", written->text.of(written->span)))
        return repeatWithSubfolder(written->text, written->span);
  if (step.command.cmakeTarget)
    return addFolderToTarget(files, step, folder);
  // An item of a list that the options are made from.
  if (const auto word = findWrittenPath(files, step, folder.text); word && word->text.dialect() == Dialect::Make)
    return repeatWithSubfolder(word->text, word->span);
  return std::nullopt;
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
  if (const std::optional<Edit> edit = addFolder(project.files, step, folder))
    finding.fix = Fix{Safety::Safe, "add the include/cccl folder", {*edit}};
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
      if (!folder || hasOwnCcclFolder(step) || step.hasUnknownWords)
        continue;
      const Condition &condition = unit.condition.when.empty() ? step.command.condition : unit.condition;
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

Rule movedCcclHeaders() {
  return {{.name = "moved-cccl-headers",
           .summary = "The host compiler looks for Thrust, CUB or libcu++ in a folder that they have left.",
           .why =
               "CUDA 13.0 moved these headers from `include` to `include/cccl`. nvcc adds that folder by itself, but "
               "a `.cpp` file built by the host compiler stops with `No such file or directory`. The newest CMake "
               "releases add it to their CUDA targets; older ones do not.\n\n"
               "The fix adds the folder beside the old one. Older toolkits lack it, which compilers do not mind.",
           .language = "make",
           .before = "CPPFLAGS += -I$(CUDA_ROOT)/include\n",
           .after = "CPPFLAGS += -I$(CUDA_ROOT)/include -I$(CUDA_ROOT)/include/cccl\n"},
          check};
}

} // namespace culift::rules
