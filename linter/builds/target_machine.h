#pragma once

#include "builds/plain_values.h"
#include "builds/reading.h"
#include "builds/words.h"
#include "knowledge/table.h"

#include <map>
#include <optional>

// Build files are read as on an x86-64 Linux machine whose one toolkit is the target, so that findings do not depend on
// what is installed here.

namespace culift {

constexpr std::string_view kToolkitFolder = "/usr/local/cuda";

enum class Presence { Missing, File, Folder, Unknown };

/// Whether the path is under /usr, /opt and the like, and outside the project.
bool isOfSystem(const BuildContext &context, Path path);
/// The project's files are looked up. Those of the system are unknown, except the toolkit's.
Presence presenceOf(const BuildContext &context, Path path);
/// The sorted paths that match a shell pattern, spelled as the pattern spells them. Nothing if that is unknown.
std::optional<Words> glob(const BuildContext &context, Path directory, const TracedText &pattern);
/// Each pattern replaced by its matches, if it has any.
Words expandWildcards(const BuildContext &context, Path directory, Words words);
bool hasWildcard(std::string_view text);
bool matchesWildcard(std::string_view pattern, std::string_view text);

/// The variables that a build file has exported.
using Environment = std::map<std::string, TracedText, std::less<>>;
/// A variable of `exported`, or else of culift's own environment, where those that locate a toolkit name the target.
std::optional<TracedText> findInEnvironment(const BuildContext &context, const Environment &exported,
                                            std::string_view name);

/// Its row of cmake-libraries.tsv, or null.
const Row *findToolkitLibrary(std::string_view name);
/// Whether the target toolkit has the library. Missing if that is no name of a toolkit library.
Truth toolkitHasLibrary(Version toolkit, std::string_view name);
/// Whether it builds every architecture that the flags name. Missing if they name none.
Truth buildsArchitectures(Version toolkit, const TracedText &flags);

} // namespace culift
