#pragma once

#include "builds/edit/list_edits.h"
#include "program/link_graph.h"

namespace culift {

using LinkItems = std::span<const LinkItem *const>;

/// How one build system is told to do something more. The defaults edit a command that is written out.
class BuildEditor {
public:
  virtual ~BuildEditor() = default;

  /// Turns separate compilation on for a step: -dc, -rdc=true, or the build system's own setting for it.
  std::optional<Edits> enableRdc(const Files &files, const Step &step) const;
  /// What makes the build system device-link `objects`, or why it cannot. Nothing where that takes a new command.
  virtual std::optional<llvm::Expected<Edits>> declareDeviceLink(const Files &, const Link &, LinkItems) const {
    return std::nullopt;
  }
  /// What a new device link takes for granted. `isLinked`: the build that compiles the objects also links them.
  virtual std::string_view deviceLinkAssumption(bool isLinked) const {
    return isLinked ? "" : "the programs which take these objects device-link them";
  }
  virtual bool repeatsArchitecturesInLink() const { return false; }

  virtual std::optional<Edit> addNvccOption(const Files &files, const Step &step, const std::string &option) const;
  /// A word that is `option` for toolkits of that major version or later, and nothing for older ones.
  virtual std::optional<std::string> optionFrom(const Files &files, const Step &step, int major,
                                                const std::string &option) const;
  /// Adds -lNAME to a final link, after the objects and the CUDA runtime.
  virtual std::optional<Edit> addLibrary(const Files &files, const Step &step, const std::string &name) const;
  /// Makes the step search `folder`/`name` for headers too.
  virtual std::optional<Edit> addSubfolder(const Files &files, const Step &step, const SearchFolder &folder,
                                           std::string_view name) const;

  /// The words, each after a blank, that select a configuration on the build tool's command line.
  virtual std::string spellSettings(const Condition &) const { return ""; }
  /// The shell command that builds in the folder of the top file. Empty if culift cannot run this build.
  virtual std::string buildCommand(const Condition &, unsigned /*jobs*/) const { return ""; }

protected:
  /// As enableRdc, where no written -rdc=false can just be changed.
  virtual std::optional<Edits> turnRdcOn(const Files &files, const Step &step) const;
};

const BuildEditor &plainEditor();
const BuildEditor &editorOf(const Step &step);

/// -dc for -c or -dw, or else -rdc=true, in a command that is written out.
std::optional<Edit> turnRdcOnInCommand(const Files &files, const Step &step);

inline std::optional<Edits> asEdits(const std::optional<Edit> &edit) {
  return edit ? std::optional(Edits{*edit}) : std::nullopt;
}

/// The reason to give for declining an edit of the step.
std::string whyNotEditable(const Step &step, std::string_view otherwise);

} // namespace culift
