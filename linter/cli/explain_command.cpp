#include "cli/choices.h"
#include "cli/explain_log.h"
#include "cli/explain_name.h"
#include "cli/explain_rule.h"
#include "cli/subcommand.h"
#include "model/error.h"
#include "rules/rule.h"
#include "text/characters.h"
#include "text/suggestion.h"

#include "model/encoding.h"
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace culift {
namespace {

struct ExplainFlags {
  std::string topic;
  ProjectFlags project;
};

llvm::Expected<Outcome> explainStandardInput(const ProjectFlags &flags) {
  const auto log = llvm::MemoryBuffer::getSTDIN();
  if (!log)
    return failure("cannot read standard input: {}", log.getError().message());
  std::string text((*log)->getBuffer());
  decode(text);
  return explainLog(text, flags);
}

llvm::Expected<Outcome> explainApiName(const std::string &topic, Markup markup) {
  std::vector<std::string_view> known = explainedNames();
  const std::vector<std::string_view> names = namesMeantBy(topic, known);
  if (names.empty()) {
    llvm::append_range(known, ruleNames());
    const std::string suggestion = didYouMean(topic, known);
    return failure("'{}' is not a rule, nor a name that CUDA is known to have changed{}", printable(topic),
                   suggestion.empty() ? "; 'culift explain' lists the rules" : suggestion);
  }
  if (markup == Markup::Markdown)
    return failure("only rules can be explained in Markdown");
  for (const std::string_view name : names) {
    llvm::outs() << (name == names.front() ? "" : "\n");
    explainName(llvm::outs(), name);
  }
  return Outcome::Clean;
}

llvm::Expected<Outcome> explain(const ExplainFlags &flags) {
  if (flags.topic == "-")
    return explainStandardInput(flags.project);
  const std::string &format = flags.project.format;
  if (!format.empty() && format != "text" && format != "markdown")
    return failure("cannot explain a rule or a name as '{}'{}", printable(format),
                   remedyFor(format, {"text", "markdown"}));
  const Markup markup = format == "markdown" ? Markup::Markdown : Markup::Text;
  if (flags.topic.empty())
    listRules(llvm::outs(), markup);
  else if (const Rule *rule = findRule(flags.topic))
    explainRule(llvm::outs(), rule->info, markup);
  else
    return explainApiName(flags.topic, markup);
  return Outcome::Clean;
}

} // namespace

Subcommand explainCommand() {
  const auto flags = std::make_shared<ExplainFlags>();
  return {"explain",
          "Explain a rule, an API name, or a build log on standard input",
          {{"TOPIC", "", "A rule, an API name, or - for a log; without one, list the rules", &flags->topic},
           {"--to", "X.Y", "The CUDA release that wrote the log", &flags->project.to},
           {"--format", "FORMAT", "text; or markdown for rules, json for a log", &flags->project.format}},
          [flags] { return explain(*flags); }};
}

} // namespace culift
