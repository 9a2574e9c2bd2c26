#pragma once

#include "text/characters.h"

#include <llvm/Support/JSON.h>

namespace culift {

/// A JSON stream that takes users' text, which need not be UTF-8.
class JsonWriter : public llvm::json::OStream {
public:
  using OStream::OStream;

  void text(llvm::StringRef key, std::string_view value) { attribute(key, validUtf8(value)); }

  void textIfAny(llvm::StringRef key, std::string_view value) {
    if (!value.empty())
      text(key, value);
  }

  template <typename Range>
  void texts(llvm::StringRef key, const Range &values) {
    attributeArray(key, [&] {
      for (const auto &each : values)
        value(validUtf8(each));
    });
  }

  /// An array with an object for each item, whose members `write` gives.
  template <typename Range, typename Write>
  void objects(llvm::StringRef key, const Range &items, Write write) {
    attributeArray(key, [&] {
      for (const auto &item : items)
        object([&] { write(item); });
    });
  }
};

} // namespace culift
