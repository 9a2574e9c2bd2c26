#include "builds/python/kernel_strings.h"

#include "builds/python/tokens.h"
#include "builds/words.h"
#include "knowledge/api.h"

#include "text/matches.h"
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

/// Most kernels are templates that Python fills in, so one is parsed only if it spells something that is gone.
bool spellsRemovedName(llvm::StringRef text, Version target) {
  const auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  for (text = text.drop_until(isLetter); !text.empty(); text = text.drop_while(isLetter).drop_until(isLetter))
    if (const std::optional<Api> api = findApi(text.take_while(isLetter)); api && api->isRemovedIn(target))
      return true;
  return false;
}

void addKernel(const BuildContext &context, Path file, const TracedText &kernel, Reading &reading) {
  const Span start = kernel.origin();
  const size_t line = llvm::count(context.files.text(file).substr(0, start.offset), '\n');
  const Path source(fmt::format("{}.{}.cu", file.str(), start.offset));
  const bool mayBeIdle = matches("%\\(|\\$\\{|\\{\\{", kernel.str()) ||
                         matches("(^|/)(examples?|tests?|docs?)/", file.relativeTo(context.settings.root));
  reading.generated.files[source] = {.source = file,
                                     .text = std::string(line, '\n') + kernel.str() + "\n",
                                     .isInString = true,
                                     .mayBeIdle = mayBeIdle};
  // The architecture is the GPU's, and the options are not followed.
  reading.commands.push_back({nullptr,
                              file,
                              file.parent(),
                              {},
                              start,
                              {TracedText("nvcc"), TracedText("-arch=native"), TracedText::unknown(), TracedText("-c"),
                               TracedText(source.str())}});
  reading.filesRead[file].insert(file);
}

} // namespace

Reading readKernelStrings(const BuildContext &context) {
  Reading reading;
  for (const Path file : context.inventory.files) {
    const llvm::StringRef text = isOneOf(file.extension(), {".py", ".pyx"}) ? context.files.text(file) : "";
    if (!text.contains("__global__") ||
        !(text.contains("cupy") || text.contains("pycuda") || text.contains_insensitive("nvrtc")))
      continue;
    for (const python::Token &token : python::tokenize(writtenLines(text, file), python::Dialect::Python))
      if (token.kind == python::Token::Kind::String && token.text.str().find("__global__") != std::string::npos &&
          spellsRemovedName(token.text.str(), context.settings.to))
        addKernel(context, file, token.text, reading);
  }
  return reading;
}

} // namespace culift
