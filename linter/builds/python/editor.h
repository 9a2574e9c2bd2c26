#pragma once

#include "builds/edit/build_editor.h"
#include "builds/python/tokens.h"

namespace culift::python {

// What the editors of setup.py and meson.build share.

const BuildSyntax &syntaxOf(Dialect dialect);

/// The items between a pair of brackets: the arguments of a call, a list or a dictionary.
class BracketedItems {
public:
  /// Nothing unless `whole` ends with such a pair, after at most a name.
  static std::optional<BracketedItems> of(const BuildText &text, Span whole);
  /// The arguments of the call behind a step, if its callee matches and they all stand in it.
  static std::optional<BracketedItems> ofCall(const Files &files, const Step &step, std::string_view calleePattern);

  const BuildText &text() const { return text_; }
  bool hasItemLike(std::string_view pattern) const;
  /// The value of `name=value`, `name: value` or `'name': value`. An empty span if there is none.
  Span valueOf(std::string_view name) const;
  /// In the quotes that these items first use.
  std::vector<std::string> quoted(std::vector<std::string> words) const;
  /// Adds items at the end, laid out like the last one.
  Edit append(std::span<const std::string> items) const;

private:
  BracketedItems(const BuildText &text, Span whole) : text_(text), whole_(whole) {}

  BuildText text_;
  Span whole_;
  std::vector<Span> items_;
};

/// Adds items to a list that is written out in brackets.
std::optional<Edit> appendToLiteral(const BuildText &text, Span list, std::span<const std::string> items);

/// For builds that declare targets by calls: a list of flags may serve several of them.
class CallEditor : public BuildEditor {
public:
  std::optional<Edits> turnRdcOn(const Files &files, const Step &step) const override;
  std::optional<Edit> addNvccOption(const Files &files, const Step &step, const std::string &option) const override;
  std::optional<llvm::Expected<Edits>> declareDeviceLink(const Files &files, const Link &link,
                                                         LinkItems objects) const override;

protected:
  /// Each edits the call of this one target, if it can.
  virtual std::optional<Edit> addCompileFlag(const Files &files, const Step &step, const std::string &flag) const = 0;
  virtual std::optional<Edits> addDeviceLink(const Files &files, const Step &link, const Step &compile) const = 0;
};

} // namespace culift::python
