#pragma once

#include "model/traced_text.h"

#include <map>
#include <optional>

namespace culift::msbuild {

struct Element {
  std::string name;
  Span span; ///< Of its start tag.
  std::map<std::string, TracedText, std::less<>> attributes;
  TracedText text;
  std::vector<Element> children;

  TracedText operator[](std::string_view attribute) const {
    const auto found = attributes.find(attribute);
    return found == attributes.end() ? TracedText() : found->second;
  }
};

constexpr size_t kDeepestElement = 64;

/// The root element, with the place of every value, which is why no XML library is used. Missing if the text is not
/// well formed, or nests too deep.
std::optional<Element> parseXml(std::string_view text, Path file);

} // namespace culift::msbuild
