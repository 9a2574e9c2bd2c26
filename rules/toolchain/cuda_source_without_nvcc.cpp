#include "builds/edit/command_edits.h"
#include "builds/edit/written_command.h"
#include "rules/rule.h"
#include "text/file_index.h"
#include "text/matches.h"

#include <map>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// A launch, or in a .cu file a kernel, outside any #if. Many projects compile .cu files as C++ on purpose, with the
/// CUDA parts guarded or defined away.
std::optional<Span> findCudaSyntax(const Files &files, const Step &step, Path file) {
  const FileIndex &index = indexOf(files, file);
  if (!index.hasCudaSyntax)
    return std::nullopt;
  const auto definesIt = [](const TracedText &define) { return define.str().starts_with("__global__"); };
  const bool kernelsCount =
      file.extension() == ".cu" && llvm::all_of(index.includes, std::mem_fn(&FileIndex::IncludeName::isAngled)) &&
      llvm::none_of(index.directives, [](const auto &each) { return each.subject == "__global__"; }) &&
      llvm::none_of(step.defines, definesIt) && step.forcedIncludes.empty();
  std::string_view previous;
  for (const Token &token : tokensOutsideConditions(files, file)) {
    const bool isLaunch =
        token.text == "<<<" && previous != "operator" && !previous.starts_with('<') && !token.startsLine;
    if (isLaunch || (kernelsCount && token.text == "__global__"))
      return token.span;
    previous = token.text;
  }
  return std::nullopt;
}

const Step *findModel(const Project &project, const Step &step) {
  const auto found = llvm::find_if(project.build.steps, [&](const Step &each) {
    return each.driver == Driver::Nvcc && each.command.buildFile == step.command.buildFile &&
           !each.codeRequests.empty();
  });
  return found == project.build.steps.end() ? nullptr : &*found;
}

bool compilesOnlyCuFiles(const Project &project, const Step &step) {
  return llvm::all_of(project.build.steps, [&](const Step &each) {
    return each.command.origin != step.command.origin || llvm::all_of(each.inputs, [](const Input &input) {
             return input.kind != Input::Kind::Source || input.file.extension() == ".cu";
           });
  });
}

std::optional<Fix> handToNvcc(const Project &project, const Step &step) {
  const std::optional<WrittenCommand> command = WrittenCommand::of(project.files, step);
  if (!command || !compilesOnlyCuFiles(project, step))
    return std::nullopt;
  const Step *model = findModel(project, step);
  std::string call = model ? spellNvccLike(project.files, *model, step) : "nvcc";
  const auto isKnownToNvcc = [](const Option &option) {
    return matches("^(x|compile|output-file|std|g|O[0-3]?|shared|.*-macro|.*-path|library|(system|pre)-include)$",
                   option.name);
  };
  if (!llvm::all_of(step.options, isKnownToNvcc))
    call += " -forward-unknown-to-host-compiler";
  Fix fix{"compile it with nvcc", {{command->program(), call}}};
  if (const Option *language = step.option("x")) {
    const auto edits = command->wordOf(step.command.words[language->firstWord])
                           ? removeOption(project.files, step, *language)
                           : std::nullopt;
    if (!edits)
      return std::nullopt;
    addEdits(fix.edits, *edits);
  }
  return fix;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  std::map<Path, std::optional<Span>> syntax;
  for (const Step &step : project.build.steps) {
    for (const Input &input : step.inputs) {
      const bool isNvcc = step.driver == Driver::Nvcc;
      if (input.kind != Input::Kind::Source || input.language == Language::Cuda || input.file.empty() ||
          step.action == Action::Other || step.hasUnknownWords)
        continue;
      if (!syntax.contains(input.file))
        syntax[input.file] = findCudaSyntax(project.files, step, input.file);
      const std::optional<Span> evidence = syntax[input.file];
      // Without -x the host compiler takes a .cu file for an object, whatever it holds.
      const bool isNotCompiled =
          !isNvcc && input.file.extension() == ".cu" && !step.option("x") && !step.command.cmakeTarget;
      if (!evidence && !isNotCompiled)
        continue;
      Finding finding{.span = placeOf(step, {}),
                      .subject = input.file.shown(),
                      .message = fmt::format(
                          isNvcc
                              ? fmt::runtime("{} holds CUDA code, but nvcc hands it to the host compiler; pass -x cu")
                              : fmt::runtime("{} holds CUDA code, but the host compiler gets it; compile it with nvcc"),
                          input.file.shown()),
                      .fix = isNvcc ? compileAsCuda(project.files, step) : handToNvcc(project, step)};
      if (evidence)
        finding.related.push_back({*evidence, "only nvcc knows this syntax"});
      if (!finding.fix && step.command.cmakeTarget)
        finding.manual = "the file's language is a property of the source\nenable the CUDA language, and set the "
                         "source's LANGUAGE to CUDA with set_source_files_properties";
      if (step.command.cmakeTarget && !step.command.condition.isDefault())
        finding.doubt("unless this option is for a C++ compiler that takes CUDA, such as Clang or nvcc_wrapper");
      findings.push_back(std::move(finding.under(step.command.condition)));
    }
  }
  return findings;
}

} // namespace

Rule cudaSourceWithoutNvcc() { return {check}; }

} // namespace culift::rules
