#include "builds/cmake/commands/commands.h"

namespace culift::cmake {

namespace {

bool isDoubtful(const Interpreter &cmake, const Properties &owner) {
  return cmake.branch() != 0 && cmake.branch() != owner.branch;
}

/// What to record of a value that may or may not be given.
TracedText doubted(Interpreter &cmake, std::string_view property, const TracedText &value) {
  if (property.ends_with("SOURCES") || property.ends_with("DIRECTORIES") || property == "LANGUAGE" ||
      isHarmlessFlag(value.str()) || cmake.project.findTarget(value.str()))
    return value;
  if (mentionsGpu(std::string(property) + value.str()))
    cmake.offerAssumptions();
  return property.ends_with("LINK_LIBRARIES") ? TracedText("-l") + cmake.unknown() : cmake.unknown();
}

Directory *findDirectory(Interpreter &cmake, const TracedText &name) {
  const Path path = cmake.sourcePath(name);
  for (Directory &directory : cmake.project.directories)
    if (directory.source == path || directory.binary == path)
      return &directory;
  return nullptr;
}

/// What `SCOPE name...` stands for, in set_property and get_property.
std::vector<Properties *> ownersOf(Interpreter &cmake, std::string_view scope, Values arguments) {
  const Keywords keywords(arguments, {"DIRECTORY", "TARGET_DIRECTORY", "APPEND", "APPEND_STRING"});
  std::vector<Properties *> owners;
  if (scope == "GLOBAL")
    owners.push_back(&cmake.project.globalProperties);
  if (Directory *directory = scope == "DIRECTORY" ? findDirectory(cmake, keywords.first("")) : nullptr)
    owners.push_back(&directory->properties);
  Directory *home = findDirectory(cmake, keywords.first("DIRECTORY"));
  if (const Target *target = cmake.project.findTarget(keywords.first("TARGET_DIRECTORY").str()))
    home = findDirectory(cmake, TracedText(target->directory->source.str()));
  for (const TracedText &name : keywords.leading()) {
    if (Target *target = scope == "TARGET" ? cmake.project.findTarget(name.str()) : nullptr)
      owners.push_back(&target->properties);
    if (scope == "SOURCE" && home)
      owners.push_back(
          &home->sourceProperties.try_emplace(cmake.sourcePath(name), Properties{{}, home->properties.branch})
               .first->second);
  }
  return owners;
}

void setOneProperty(Interpreter &cmake, Values arguments) {
  const auto keyword = std::ranges::find(arguments, "PROPERTY", &TracedText::str);
  if (keyword == arguments.begin() || arguments.end() - keyword < 2)
    return;
  const Values subjects(arguments.begin() + 1, keyword);
  const std::string &name = keyword[1].str();
  const Values values(keyword + 2, arguments.end());
  const Keywords options(subjects, {"APPEND", "APPEND_STRING"});
  if (arguments[0].str() == "CACHE" && name == "VALUE" && !subjects.empty())
    cmake.cache(subjects[0].str(), joinList(values));
  for (Properties *owner : ownersOf(cmake, arguments[0].str(), subjects)) {
    if (options.has("APPEND"))
      appendProperty(cmake, *owner, name, values);
    else if (options.has("APPEND_STRING"))
      setProperty(cmake, *owner, name, (*owner)[name] + joinList(values));
    else if (values.empty())
      owner->values.erase(name);
    else
      setProperty(cmake, *owner, name, joinList(values));
  }
}

/// set_target_properties and its kin.
void setProperties(Interpreter &cmake, std::string_view scope, Values arguments) {
  const auto keyword = std::ranges::find(arguments, "PROPERTIES", &TracedText::str);
  if (keyword == arguments.end())
    return;
  for (Properties *owner : ownersOf(cmake, scope, {arguments.begin(), keyword}))
    for (auto pair = keyword + 1; arguments.end() - pair >= 2; pair += 2)
      setProperty(cmake, *owner, pair[0].str(), pair[1]);
}

void getProperty(Interpreter &cmake, const TracedText &output, std::string_view scope, Values subjects,
                 const std::string &name, Variables::Value otherwise) {
  const std::vector<Properties *> owners = ownersOf(cmake, scope, subjects);
  Variables::Value value = std::move(otherwise);
  if (scope == "GLOBAL" && name == "ENABLED_LANGUAGES") {
    value = TracedText();
    for (const std::string &language : cmake.project.languages)
      appendToList(*value, TracedText(language));
  } else if (owners.empty() || name == "BUILDSYSTEM_TARGETS" || name == "SUBDIRECTORIES" || name == "VARIABLES") {
    value = cmake.unknown();
  } else if (owners[0]->has(name)) {
    value = (*owners[0])[name];
    cmake.spend(value->size() / 64);
  }
  cmake.variables.assign(cmake.variables.current(), output.str(), std::move(value));
}

void getOneProperty(Interpreter &cmake, Values arguments) {
  const auto keyword = std::ranges::find(arguments.subspan(2), "PROPERTY", &TracedText::str);
  if (arguments.end() - keyword < 2)
    return;
  getProperty(cmake, arguments[0], arguments[1].str(), {arguments.begin() + 2, keyword}, keyword[1].str(),
              std::nullopt);
  if (arguments.end() - keyword == 2)
    return;
  // SET or DEFINED.
  const TracedText *value = cmake.variables.valueIn(cmake.variables.current(), arguments[0].str());
  if (!value || value->isKnown())
    cmake.set(arguments[0].str(), value ? "1" : "0");
}

void getDirectoryProperty(Interpreter &cmake, Values arguments) {
  if (arguments.back().str() == "PARENT_DIRECTORY")
    return cmake.set(arguments[0].str(), cmake.directory().parent ? cmake.directory().parent->source.str() : "");
  const Keywords keywords(arguments.subspan(1), {"DIRECTORY", "DEFINITION"});
  if (keywords.has("DEFINITION"))
    return cmake.setUnknown(arguments[0].str());
  getProperty(cmake, arguments[0], "DIRECTORY", Words{keywords.first("DIRECTORY")}, arguments.back().str(),
              TracedText());
}

} // namespace

void setProperty(Interpreter &cmake, Properties &owner, const std::string &name, const TracedText &value) {
  const bool isUnchanged = owner[name].str() == value.str();
  owner.values[name] = value.size() > kLargestValue               ? cmake.unknown()
                       : isDoubtful(cmake, owner) && !isUnchanged ? doubted(cmake, name, value)
                                                                  : value;
  cmake.spend(value.size() / 64);
}

void appendProperty(Interpreter &cmake, Properties &owner, const std::string &name, Values items, bool before) {
  if (items.empty())
    return;
  TracedText added;
  for (const TracedText &item : items)
    appendToList(added, isDoubtful(cmake, owner) ? doubted(cmake, name, item) : item);
  TracedText &value = owner.values[name];
  if (before)
    std::swap(value, added);
  appendToList(value, added);
  if (!cmake.spend(added.size() / 64) || value.size() > kLargestValue)
    value = cmake.unknown();
}

Builtins propertyCommands() {
  return {
      {"set_property", 3, setOneProperty},
      {"set_target_properties", 2, [](Interpreter &cmake, Values all) { setProperties(cmake, "TARGET", all); }},
      {"set_source_files_properties", 2, [](Interpreter &cmake, Values all) { setProperties(cmake, "SOURCE", all); }},
      {"set_directory_properties", 1, [](Interpreter &cmake, Values all) { setProperties(cmake, "DIRECTORY", all); }},
      {"get_property", 4, getOneProperty},
      {"get_directory_property", 2, getDirectoryProperty},
      {"get_cmake_property", 2,
       [](Interpreter &cmake, Values all) {
         getProperty(cmake, all[0], "GLOBAL", {}, all[1].str(), TracedText("NOTFOUND"));
       }},
      {"get_target_property", 3,
       [](Interpreter &cmake, Values all) {
         getProperty(cmake, all[0], "TARGET", all.subspan(1, 1), all[2].str(), TracedText(all[0].str() + "-NOTFOUND"));
       }},
      {"get_source_file_property", 3, [](Interpreter &cmake, Values all) {
         getProperty(cmake, all[0], "SOURCE", all.subspan(1, 1), all.back().str(), TracedText("NOTFOUND"));
       }}};
}

} // namespace culift::cmake
