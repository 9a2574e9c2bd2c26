#include "knowledge/libraries.h"
#include "model/cmake_facts.h"
#include "rules/analysis/link_graph.h"
#include "rules/analysis/step_units.h"
#include "rules/rewrite/command_edits.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::rules {
namespace {

/// "foo" for -lfoo, for libfoo.a or libfoo.so.1 in any folder, and for foo.lib.
std::string linkNameOf(const Input &input) {
  if (input.kind == Input::Kind::LibraryName && !input.text.str().starts_with(':'))
    return input.text.str();
  std::vector<std::string> groups;
  return matches(R"((^|[/:\])(lib)?([^/:\.]+)\.(a|lib|so[.0-9]*)$)", input.text.str(), &groups) ? groups[3] : "";
}

/// A source that includes one of the library's headers: of the link, or of the project if not all of the link is seen.
const Unit *findUser(const Project &project, const StepUnits &units, const Link &link, const RemovedLibrary &library) {
  std::vector<const Unit *> candidates;
  bool seesAll = link.isFullyKnown();
  for (const LinkItem &item : link.items) {
    seesAll &= item.kind != LinkItem::Kind::SharedLibrary;
    if (item.source)
      llvm::append_range(candidates, units.of(*item.madeBy));
  }
  if (!seesAll)
    llvm::append_range(candidates, llvm::make_pointer_range(project.sources.units));
  const auto user = llvm::find_if(candidates, [&](const Unit *unit) {
    return llvm::any_of(unit->includes,
                        [&](const Include &each) { return llvm::is_contained(library.headers, each.name); });
  });
  return user == candidates.end() ? nullptr : *user;
}

/// A whole argument of target_link_libraries: CUDA::name, or FindCUDA's variable for the library.
std::optional<Span> cmakeItemOf(const BuildText &text, Span origin) {
  for (const std::string_view prefix : {"CUDA::", "${CUDA_"})
    if (text.all().substr(0, origin.offset).ends_with(prefix))
      return text.wordAt(origin.offset - prefix.size());
  return matches(R"(^(CUDA::|\$[{]CUDA_))", text.of(origin)) ? std::optional(origin) : std::nullopt;
}

std::optional<Fix> replaceCMakeItem(const BuildText &text, Span item, const RemovedLibrary &library) {
  const bool isTarget = text.of(item).starts_with("CUDA::");
  std::vector<std::string> names;
  if (isTarget && !library.cmakeSuccessor.empty())
    names = {fmt::format("CUDA::{}", library.cmakeSuccessor)};
  else
    for (const std::string_view each : library.successors)
      names.push_back(each == "dl" ? "${CMAKE_DL_LIBS}" : fmt::format("${{CUDA_{}_LIBRARY}}", each));
  if (!names.empty())
    return Fix{Safety::Safe, fmt::format("link {} instead", llvm::join(names, " ")), {{item, llvm::join(names, " ")}}};
  return Fix{Safety::Safe, fmt::format("drop {}", text.of(item)), *removeItem(text, item)};
}

std::optional<Edits> removeFile(const Files &files, const Step &step, const TracedText &path) {
  if (const std::optional<WrittenOption> word = findWrittenPath(files, step, path))
    return removeItem(word->text, word->span);
  // An item of a list in the build system's own syntax, unless a variable that is empty here leads it.
  const Span written = path.verbatimOrigin();
  const std::optional<BuildText> text = BuildText::at(files, step, written);
  return text && !path.str().starts_with('/') ? removeItem(*text, written) : std::nullopt;
}

std::optional<Fix> replaceInput(const Files &files, const Step &step, const Input &input,
                                const RemovedLibrary &library) {
  const std::optional<BuildText> text = BuildText::at(files, step, input.text.origin());
  if (!text)
    return std::nullopt;
  if (const auto item = text->dialect() == Dialect::CMake ? cmakeItemOf(*text, input.text.origin()) : std::nullopt)
    return replaceCMakeItem(*text, *item, library);
  const Option *option = optionAt(step, input.word);
  // nvcc links the system's libraries by itself, and Windows has no libdl.
  std::vector<std::string> names(library.successors.begin(), library.successors.end());
  std::erase_if(names, [&](const std::string &name) {
    return (name == "dl" && (step.driver == Driver::Nvcc || !option)) ||
           llvm::any_of(step.inputs, [&](const Input &each) { return linkNameOf(each) == name; });
  });
  const Span written = input.text.verbatimOrigin();
  if (names.empty()) {
    const std::optional<Edits> edits =
        option ? removeValue(files, step, *option, input.text) : removeFile(files, step, input.text);
    return edits ? std::optional(Fix{Safety::Safe, "drop " + input.text.str(), *edits}) : std::nullopt;
  }
  // find_library takes further names for alternatives.
  const bool isSearchedFor = text->commandOf(text->contextAt(written.offset).statement) == "find_library";
  if (!written || !option || (isSearchedFor && names.size() > 1))
    return std::nullopt;
  const std::string suffix = input.text.str().ends_with("_static") ? "_static" : "";
  const llvm::StringRef before = text->all().substr(0, written.offset);
  if (step.driver == Driver::Nvcc && option->value.str().find(',') != std::string::npos)
    return Fix{Safety::Safe,
               fmt::format("link {} instead", llvm::join(names, ", ")),
               {{written, llvm::join(names, suffix + ",") + suffix}}};
  const llvm::StringRef head = before.rtrim(" =");
  const std::string flag = head.ends_with("-l") || head.ends_with("--library") ? "-l" : "";
  Edits edits = {{written, names.front() + suffix}};
  std::vector<std::string> rest;
  for (const std::string &name : llvm::drop_begin(names))
    rest.push_back(flag + name + suffix);
  if (!rest.empty())
    edits.push_back(insertAfter(*text, text->between(written.offset - flag.size(), written.end()), rest));
  return Fix{Safety::Safe, fmt::format("link {} instead", llvm::join(names, ", ")), edits};
}

bool isCMakeAtLeast(const Project &project, const Step &step, Version version) {
  return llvm::any_of(project.build.cmake, [&](const auto &facts) {
    return facts->topFile == step.command.buildFile && Version::parse(facts->minimumVersion.str()) >= version;
  });
}

void propose(Finding &finding, const Project &project, const Link &link, const Input &input,
             const RemovedLibrary &library, const Unit *user) {
  constexpr Version kFirstCMakeWithSuccessor{3, 25};
  if (user && library.assumption.empty()) {
    finding.manual = fmt::format("{} includes a header of this library\nport that code first, then drop the library",
                                 user->file.shown());
    return;
  }
  finding.fix = replaceInput(project.files, *link.step, input, library);
  if (!finding.fix) {
    finding.manual = "the library is not named where it can be edited\ntake it out of the setting that it comes from";
  } else if (user) {
    finding.fix->safety = Safety::Unsafe;
    finding.fix->summary += fmt::format(", assuming that {}", library.assumption);
  } else if (finding.fix->edits.front().text.starts_with("CUDA::") &&
             !isCMakeAtLeast(project, *link.step, kFirstCMakeWithSuccessor)) {
    finding.fix->safety = Safety::Unsafe;
    finding.fix->summary += fmt::format(", assuming CMake {} or newer", kFirstCMakeWithSuccessor.str());
  }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  const StepUnits units(project);
  std::map<Span, size_t> byPlace;
  for (const Link &link : graph.links()) {
    for (const LinkItem &item : link.items) {
      // A copy that the project builds or ships is its own affair.
      if (item.namedBy != link.step || item.madeBy ||
          (project.files.isFile(item.file) && item.file.isWithin(project.settings.root)))
        continue;
      const std::string name = linkNameOf(*item.input);
      const std::optional<RemovedLibrary> library = findRemovedLibrary(name, project.settings.to);
      if (!library)
        continue;
      Finding finding{
          .span = placeOf(*link.step, item.input->text),
          .subject = name,
          .message = fmt::format("CUDA {} removed the library {}; {}", library->removed.str(), name, library->advice),
          .since = library->removed};
      const Unit *user = findUser(project, units, link, *library);
      propose(finding, project, link, *item.input, *library, user);
      // Programs may share the flag, and one that still uses the library decides what can be done.
      if (const auto [known, isNew] = byPlace.try_emplace(finding.span, findings.size()); !isNew && user) {
        findings[known->second].fix = finding.fix;
        findings[known->second].manual = finding.manual;
      }
      findings.push_back(std::move(finding.under(link.step->command.condition)));
    }
  }
  return findings;
}

} // namespace

Rule removedLibrary() {
  return {{.name = "removed-library",
           .summary = "The build links a library, or a CMake target, that the target toolkit no longer has.",
           .why = "The link stops with `cannot find -l...`, or CMake with a target that was not found. A copy that the "
                  "project builds or ships itself is not reported.\n\n"
                  "The fix links the successor, or drops the library if no source of the program includes its "
                  "headers. Otherwise that code has to be ported first.",
           .language = "cmake",
           .before = "target_link_libraries(app PRIVATE CUDA::nvToolsExt)\n",
           .after = "target_link_libraries(app PRIVATE CUDA::nvtx3)\n"},
          check};
}

} // namespace culift::rules
