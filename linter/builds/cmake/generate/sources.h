#pragma once

#include "builds/cmake/generate/usage.h"

namespace culift::cmake {

/// A source that a target compiles.
struct Unit {
  Path file;
  Span origin;
  std::string_view language;
  const Properties *properties = nullptr;
  Path object;
};

/// What the SOURCES of a target come to.
struct Contents {
  std::vector<Unit> units;
  Words objects; ///< Of those units, of object libraries, and given as files.
  std::set<std::string_view> languages;
};

/// "C", "CXX" or "CUDA". Empty for a file that is not compiled.
std::string_view languageOfExtension(std::string_view extension);

/// Works out what each target compiles, once.
class Sources {
public:
  explicit Sources(Usage &usage) : usage_(usage), project_(usage.project()) {}

  const Contents &contentsOf(const Target &target);

private:
  std::string_view languageOf(const Target &target, Path file, const Properties &properties) const;
  void addSource(Contents &contents, const Target &target, const TracedText &source);
  void addObjectsOf(Contents &contents, const Target &library);

  Usage &usage_;
  const Project &project_;
  std::map<const Target *, Contents> contents_;
};

} // namespace culift::cmake
