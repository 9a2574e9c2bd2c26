#include "builds/edit/command_edits.h"
#include "knowledge/binary_interface.h"
#include "knowledge/libraries.h"
#include "model/cmake_facts.h"
#include "program/link_graph.h"
#include "program/step_units.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::rules {
namespace {

/// "foo" for -lfoo, for libfoo.a or libfoo.so.1 in any folder, and for foo.lib.
std::string linkNameOf(const Input &input) {
  if (input.kind == Input::Kind::LibraryName && !input.text.str().starts_with(':'))
    return input.text.str();
  llvm::StringRef name = input.text.str();
  name = name.substr(name.find_last_of("/:\\") + 1);
  const auto [stem, extension] = name.split('.');
  if (extension != "a" && extension != "lib" && extension.rtrim(".0123456789") != "so")
    return "";
  return stem.drop_front(stem.starts_with("lib") ? 3 : 0).str();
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
  if (std::optional<Fix> fix = text->syntax().replaceLibrary(*text, input.text.origin(), library))
    return fix;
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
    return edits ? std::optional(Fix{"drop " + input.text.str(), *edits}) : std::nullopt;
  }
  if (!written || !option || (names.size() > 1 && text->syntax().takesAlternatives(*text, written)))
    return std::nullopt;
  const std::string suffix = input.text.str().ends_with("_static") ? "_static" : "";
  const llvm::StringRef before = text->all().substr(0, written.offset);
  if (step.driver == Driver::Nvcc && option->value.str().find(',') != std::string::npos)
    return Fix{fmt::format("link {} instead", llvm::join(names, ", ")),
               {{written, llvm::join(names, suffix + ",") + suffix}}};
  const llvm::StringRef head = before.rtrim(" =");
  const std::string flag = head.ends_with("-l") || head.ends_with("--library") ? "-l" : "";
  Edits edits = {{written, names.front() + suffix}};
  std::vector<std::string> rest;
  for (const std::string &name : llvm::drop_begin(names))
    rest.push_back(flag + name + suffix);
  if (!rest.empty())
    edits.push_back(insertAfter(*text, text->between(written.offset - flag.size(), written.end()), rest));
  return Fix{fmt::format("link {} instead", llvm::join(names, ", ")), edits};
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
    finding.fix->assume(library.assumption);
  } else if (finding.fix->edits.front().text.starts_with("CUDA::") &&
             !isCMakeAtLeast(project, *link.step, kFirstCMakeWithSuccessor)) {
    finding.fix->assume(fmt::format("CMake {} or newer configures it", kFirstCMakeWithSuccessor.str()));
  }
}

/// As in -l:libcudart.so.12.
std::optional<Finding> checkSoname(const Project &project, const Step &step, const Input &input) {
  const std::string &text = input.text.str();
  const size_t version = text.rfind(".so.");
  if (version == std::string::npos)
    return std::nullopt;
  const std::string soname = text.substr(text.find_last_of("/:") + 1);
  const std::optional<Lifetime> lifetime = lifetimeOfSoname(soname);
  if (!lifetime || !lifetime->isGoneBy(project.settings.to))
    return std::nullopt;
  Finding finding{.span = placeOf(step, input.text),
                  .subject = soname,
                  .message = fmt::format("CUDA {} has no {}; link the library without its version",
                                         project.settings.to.str(), soname),
                  .since = lifetime->goneIn};
  if (const std::optional<Edit> edit =
          replaceValue(project.files, step, input.text.substr(version + std::string_view(".so").size()), ""))
    finding.fix =
        Fix{"drop the version", {*edit}, {"the toolkit has the name without a version, which pip's packages lack"}};
  return finding.under(step.command.condition);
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
      if (std::optional<Finding> finding = checkSoname(project, *link.step, *item.input))
        findings.push_back(std::move(*finding));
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

Rule removedLibrary() { return {check}; }

} // namespace culift::rules
