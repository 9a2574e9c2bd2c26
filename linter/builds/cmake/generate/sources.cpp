#include "builds/cmake/generate/sources.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::cmake {

namespace {

using Kind = Target::Kind;

Path objectOf(const Target &target, Path file) {
  const Directory &directory = *target.directory;
  std::string below = file.relativeTo(file.isWithin(directory.binary) ? directory.binary : directory.source);
  for (size_t at = 0; below.compare(at, 3, "../") == 0; at += 3)
    below.replace(at, 2, "__");
  return directory.binary / fmt::format("CMakeFiles/{}.dir/{}.o", target.name, below);
}

} // namespace

std::string_view languageOfExtension(std::string_view extension) {
  if (extension == ".cu")
    return "CUDA";
  if (llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"}, extension))
    return "CXX";
  return extension == ".c" ? "C" : "";
}

std::string_view Sources::languageOf(const Target &target, Path file, const Properties &properties) const {
  for (const std::string_view language : {"C", "CXX", "CUDA"})
    if (properties["LANGUAGE"].str() == language)
      return language;
  if (properties.has("LANGUAGE") || truthOf(properties["HEADER_FILE_ONLY"]) == true)
    return "";
  for (const TracedText &extension : splitList(target.directory->variables["CMAKE_CUDA_SOURCE_FILE_EXTENSIONS"]))
    if (file.extension() == "." + extension.str())
      return "CUDA";
  const std::string_view language = languageOfExtension(file.extension());
  return language == "CUDA" && !project_.languages.contains("CUDA") ? "" : language;
}

void Sources::addSource(Contents &contents, const Target &target, const TracedText &source) {
  static const Properties none;
  const Directory &directory = *target.directory;
  const Path file = directory.source / source.str();
  const auto found = directory.sourceProperties.find(file);
  const Properties &properties = found == directory.sourceProperties.end() ? none : found->second;
  if (file.extension() == ".o" || file.extension() == ".obj") {
    const Path place = usage_.files().isFile(file) ? file : directory.binary / source.str();
    contents.objects.emplace_back(place.str(), source.origin());
  } else if (const std::string_view language = languageOf(target, file, properties); !language.empty()) {
    // A source that is not there yet is generated.
    const Path place = usage_.files().isFile(file) ? file : directory.binary / source.str();
    contents.units.push_back({place, source.origin(), language, &properties, objectOf(target, place)});
    contents.objects.emplace_back(contents.units.back().object.str());
    contents.languages.insert(language);
  }
}

void Sources::addObjectsOf(Contents &contents, const Target &library) {
  const Contents &inner = contentsOf(library);
  if (&inner == &contents)
    return;
  for (const Unit &unit : inner.units)
    contents.objects.emplace_back(unit.object.str());
  contents.languages.insert(inner.languages.begin(), inner.languages.end());
}

const Contents &Sources::contentsOf(const Target &target) {
  const auto [entry, isNew] = contents_.try_emplace(&target);
  Contents &contents = entry->second;
  if (!isNew)
    return contents;
  llvm::StringSet<> seen;
  for (const TracedText &source : usage_.collect("SOURCES", {&target})) {
    usage_.steps += 2;
    if (!seen.insert(source.str()).second)
      continue;
    if (!source.isKnown())
      contents.objects.push_back(TracedText::unknown());
    else if (!source.str().starts_with(kObjectsOf))
      addSource(contents, target, source);
    else if (const Target *library = project_.findTarget(source.str().substr(kObjectsOf.size()));
             library && target.kind != Kind::Object)
      addObjectsOf(contents, *library);
  }
  // An object library gives its objects only to the targets that link it directly.
  for (const TracedText &item : usage_.evaluateList(target.properties["LINK_LIBRARIES"], {&target, "CXX", true}))
    if (const Target *library = project_.findTarget(item.str());
        library && library->kind == Kind::Object && target.kind != Kind::Object)
      addObjectsOf(contents, *library);
  return contents;
}

} // namespace culift::cmake
