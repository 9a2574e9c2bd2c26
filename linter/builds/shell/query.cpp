#include "builds/shell/query.h"

#include "builds/shell/interpreter.h"

namespace culift {

ShellAnswer answerPipeline(const BuildContext &context, Path directory, const std::vector<Words> &pipeline) {
  TracedText script;
  for (const Words &words : pipeline) {
    script += script.empty() ? "" : "|";
    for (const TracedText &word : words)
      script += TracedText(" '") + replaceAll(word, "'", TracedText("'\\''")) + TracedText("'");
  }
  return answerScript(context, directory, script);
}

ShellAnswer answerScript(const BuildContext &context, Path directory, const TracedText &script) {
  const Environment nothingExported;
  return shell::Interpreter(context, directory, nothingExported, script.origin()).answer(script);
}

} // namespace culift
