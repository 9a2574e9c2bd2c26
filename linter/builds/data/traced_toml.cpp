#include "builds/data/traced_data.h"
#include "builds/words.h"
#include "model/error.h"

#include <llvm/ADT/StringExtras.h>

// Some of toml++'s assertions fail on input that it goes on to refuse, and NDEBUG would make assumptions of them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace culift {
namespace {

struct Converter {
  std::string_view text;
  Path file;
  std::vector<size_t> lineStarts;

  TracedData operator()(const toml::node &node) const {
    TracedData data;
    if (const auto *string = node.as_string()) {

      const toml::source_position start = node.source().begin;
      data.kind = TracedData::Kind::String;
      data.text = tracedFrom(string->get(), text, file, lineStarts[start.line - 1] + start.column - 1);
      data.span = extentOf(data.text);
    } else if (const toml::array *array = node.as_array()) {
      data.kind = TracedData::Kind::Array;
      for (const toml::node &item : *array)
        data.items.push_back((*this)(item));
    } else if (const toml::table *table = node.as_table()) {
      data.kind = TracedData::Kind::Object;
      for (const auto &[key, item] : *table)
        data.items.emplace_back((*this)(item)).key = key.str();
    }
    return data;
  }
};

} // namespace

llvm::Expected<TracedData> parseTracedToml(std::string_view text, Path file) {
  // toml++ runs into unreachable code on some letters beyond ASCII, and no pin has one.
  std::string ascii(text);
  std::ranges::replace_if(ascii, [](char c) { return !llvm::isASCII(c); }, '_');
  const toml::parse_result result = toml::parse(ascii);
  if (!result)
    return failure("not valid TOML: line {}: {}", result.error().source().begin.line, result.error().description());
  Converter converter{text, file, {0}};
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    converter.lineStarts.push_back(at + 1);
  return converter(result.table());
}

} // namespace culift
