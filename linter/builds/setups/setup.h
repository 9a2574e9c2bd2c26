#pragma once

#include "builds/data/traced_data.h"
#include "builds/make/makefiles.h"
#include "builds/reading.h"
#include "builds/target_machine.h"

namespace culift {

/// As the shell would between double quotes, which is how Docker and GitLab expand them.
TracedText expandVariables(const BuildContext &context, const TracedText &text, const Environment &variables);

/// What the setups of one reader have in common.
struct SetupReader {
  explicit SetupReader(const BuildContext &context) : context(context), makefiles(context.files) {}

  const BuildContext &context;
  make::Makefiles makefiles;
  std::map<std::string, Reading> followedMakes; ///< The jobs of a matrix mostly start the same make.
  Reading reading;
};

/// Things that are installed together, and the commands that are run among them: one stage of a Dockerfile, one job
/// of a matrix, or one list of packages.
class Setup {
public:
  /// Whether a step is known to run, which only then can clash with another.
  enum class Runs { Surely, Maybe };

  Setup(SetupReader &reader, Path file) : reader_(&reader), file_(file) {}

  /// `role` is a value of that column of rules/pins/pins.tsv.
  void name(std::string_view role, const TracedText &text, Runs runs = Runs::Surely);
  /// A setting that the commands do not see.
  void note(std::string_view key, const TracedText &value);
  /// Settings that have no one layout, as those of build tools: each string may be an image, a package or a release.
  void noteAll(const TracedData &data, std::string_view key = "");
  void exportVariable(const std::string &key, const TracedText &value);
  void run(const TracedText &script, Path directory, Runs runs = Runs::Surely);
  /// Hands its pins and commands to the reader. Pins that give the toolkit take `kind`, if there is one.
  void finish(std::string_view kind = "") const;

  const Environment &variables() const { return variables_; }

private:
  void addArchitectures(std::string_view key, const TracedText &list, const Condition &condition);
  const Pin *toolkit() const;

  SetupReader *reader_;
  Path file_;
  Environment variables_;
  std::vector<std::pair<Pin, Runs>> pins_;
  std::vector<Command> commands_;
};

} // namespace culift
