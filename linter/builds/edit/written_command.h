#pragma once

#include "builds/edit/list_edits.h"

namespace culift {

/// A step's command as it stands in a recipe or a script, with its variables unexpanded.
class WrittenCommand {
public:
  /// Nothing for a command that a reader made up, or that cannot be told from the others on its line.
  static std::optional<WrittenCommand> of(const Files &files, const Step &step);

  const BuildText &text() const { return text_; }
  Span program() const { return words_[program_]; }
  std::span<const Span> arguments() const { return std::span(words_).subspan(program_ + 1); }
  bool hasWord(std::string_view word) const;
  /// The written word in which that word of the step begins, unless it comes from a variable.
  std::optional<Span> wordOf(const TracedText &word) const;

  /// Adds options after those that open the command.
  Edit addOptions(std::string_view options) const;
  /// Adds objects where the linker meets them before the libraries.
  Edit addObjects(std::string_view objects) const;
  Edit append(std::string_view words) const;
  /// Runs another command first.
  Edit precedeWith(std::string_view command) const;

private:
  WrittenCommand(const Step &step, BuildText text, std::vector<Span> words);

  const Step *step_;
  BuildText text_;
  std::vector<Span> words_;
  size_t program_ = 0;
};

/// How to call nvcc at another place of the build, with the architectures and the host compiler of `model`. The same
/// variables are used where they are sure to hold the same there.
std::string spellNvccLike(const Files &files, const Step &model, const Step &place);

/// The same for the architectures alone.
std::string spellArchitecturesLike(const Files &files, const Step &model, const Step &place);

/// Passes -x cu to nvcc, unless the command also takes objects, which that would turn into sources.
std::optional<Fix> compileAsCuda(const Files &files, const Step &step);

} // namespace culift
