#include "builds/data/traced_json.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace culift {

namespace {

constexpr int kDeepestNesting = 32;

class JsonParser {
public:
  JsonParser(std::string_view text, Path file) : text_(text), file_(file), at_(0) {}

  ParsedJson parse() {
    ParsedJson parsed;
    if (!readValue(parsed.value, 0) || next() != '\0')
      parsed.error = Span::between(file_, at_, at_);
    parsed.isTooLarge = values_ > ParsedJson::kMostValues;
    return parsed;
  }

private:
  char next() {
    at_ = std::min(text_.find_first_not_of(kBlanks, at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool accept(char c) {
    const bool isThere = next() == c;
    at_ += isThere ? 1 : 0;
    return isThere;
  }

  /// A quote or backslash that is escaped is still the byte that stands in the file.
  bool readEscape(TracedText &result) {
    const size_t start = at_;
    if (text_.substr(at_, 2).find_first_of("\"\\/", 1) != std::string_view::npos) {
      result += TracedText::written(text_.substr(at_ + 1, 1), file_, at_ + 1);
      at_ += 2;
      return true;
    }
    while (text_.substr(at_).starts_with("\\u"))
      at_ = std::min(at_ + 6, text_.size());
    at_ = at_ == start ? std::min(at_ + 2, text_.size()) : at_;
    const auto decoded =
        llvm::expectedToOptional(llvm::json::parse("\"" + std::string(text_.substr(start, at_ - start)) + "\""));
    if (!decoded)
      return false;
    result += TracedText(decoded->getAsString().value_or(""), Span::between(file_, start, at_));
    return true;
  }

  bool readString(TracedText &result) {
    if (!accept('"'))
      return false;
    for (size_t end = 0; (end = text_.find_first_of("\"\\\n", at_)) != std::string_view::npos;) {
      result += TracedText::written(text_.substr(at_, end - at_), file_, at_);
      at_ = end;
      if (text_[at_] != '\\')
        return text_[at_] == '"' && accept('"');
      if (!readEscape(result))
        return false;
    }
    return false;
  }

  bool readItems(TracedData &value, char close, int depth) {
    while (!accept(close)) {
      TracedData item;
      TracedText key;
      if ((close == '}' && !(readString(key) && accept(':'))) || !readValue(item, depth + 1))
        return false;
      item.key = key.str();
      value.items.push_back(std::move(item));
      if (!accept(',') && next() != close)
        return false;
    }
    return true;
  }

  bool readValue(TracedData &value, int depth) {
    if (++values_ > ParsedJson::kMostValues)
      return false;
    const char first = next();
    const size_t start = at_;
    bool isValid = false;
    if (first == '"') {
      value.kind = TracedData::Kind::String;
      isValid = readString(value.text);
    } else if (depth < kDeepestNesting && (accept('[') || accept('{'))) {
      value.kind = first == '[' ? TracedData::Kind::Array : TracedData::Kind::Object;
      isValid = readItems(value, first == '[' ? ']' : '}', depth);
    } else {
      at_ += llvm::StringRef(text_)
                 .substr(at_)
                 .take_while([](char c) { return llvm::isAlnum(c) || c == '-' || c == '+' || c == '.'; })
                 .size();
      isValid = at_ > start;
    }
    value.span = Span::between(file_, start, at_);
    return isValid;
  }

  std::string_view text_;
  Path file_;
  size_t at_;
  size_t values_ = 0;
};

} // namespace

ParsedJson parseTracedJson(std::string_view text, Path file) { return JsonParser(text, file).parse(); }

} // namespace culift
