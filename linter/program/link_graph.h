#pragma once

#include "model/build_facts.h"
#include "model/files.h"

#include <unordered_map>
#include <vector>

namespace culift {

struct Project;
struct Unit;

/// Whether the step asks for relocatable device code. nvcc rejects -dc with -rdc=false, which is a finding of its own.
inline bool hasRdc(const Step &step) { return step.rdc || step.option("device-c"); }

/// One thing that reaches a link, directly or inside an archive that the build makes.
struct LinkItem {
  enum class Kind {
    Object,
    DeviceLinkObject, ///< The output of `nvcc -dlink`.
    Archive,
    SharedLibrary,
    LibraryName, ///< An -l that matches nothing in the -L folders: the toolkit's or the system's.
  };

  Kind kind = Kind::Object;
  Path file; ///< Empty for a library name, for a source that the link compiles itself, and if unknown.
  /// The command that lists it (the link, or the archiver for a member), and where.
  const Step *namedBy = nullptr;
  const Input *input = nullptr;
  const Step *madeBy = nullptr;  ///< Null if the build has no command for it: it is prebuilt, or missing.
  const Input *source = nullptr; ///< What `madeBy` compiles into this object.
  Path archive;                  ///< The archive that holds it, if any.

  bool isCuda() const { return source && source->language == Language::Cuda && madeBy->driver == Driver::Nvcc; }
  bool isRelocatable() const { return isCuda() && hasRdc(*madeBy); }
};

/// A device link, archive, shared library or program, with all that goes into it under one configuration.
struct Link {
  const Step *step = nullptr;
  Condition condition;
  /// In command-line order. An archive is followed by its members; shared libraries and device links stay closed.
  std::vector<LinkItem> items;

  /// A program or a shared library.
  bool isFinal() const { return step->action == Action::Executable || step->action == Action::SharedLibrary; }
  /// Whether the build makes every file among the inputs, so that what they lack is truly missing.
  bool isFullyKnown() const;
};

/// Joins the outputs of the build's commands to the inputs of others. Points into the facts that it was made from.
class LinkGraph {
public:
  LinkGraph(const BuildFacts &build, const Files &files);

  /// Each link once for the default build, and again for each switch that changes one of its commands.
  const std::vector<Link> &links() const { return links_; }
  /// Opens any step, such as the one that makes a shared library or device link among another link's items.
  Link open(const Step &step, const Condition &condition) const;

private:
  struct Producer {
    const Step *step = nullptr;
    const Input *source = nullptr;
  };

  void recordOutputs(const Step &step);
  std::vector<Producer> producersOf(Path file, const Step &user, const Condition &condition) const;
  Path findLibrary(const Step &step, const Input &input, const Condition &condition) const;
  std::vector<Path> filesOf(const Step &step, const Input &input, const Condition &condition) const;
  void addInputs(Link &link, const Step &step, Path archive, int depth) const;
  void addFile(Link &link, LinkItem item, int depth) const;
  bool isChangedBy(const Link &link, int depth) const;

  const Files &files_;
  std::unordered_map<Path, std::vector<Producer>> producers_;
  std::vector<Link> links_;
};

/// The one graph that all rules share.
const LinkGraph &linkGraphOf(const Project &project);

/// False only if the build shows that the two go into different programs.
bool mayShareProgram(const Project &project, const Unit &one, const Unit &other);

/// Whether the input is written like *.o.
bool isPattern(const Input &input);

/// The object that `step` makes of `source`. Empty if the step links it at once.
Path objectOf(const Step &step, const Input &source);

} // namespace culift
