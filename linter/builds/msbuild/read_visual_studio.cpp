#include "builds/msbuild/read_visual_studio.h"

#include "builds/msbuild/properties.h"
#include "builds/msbuild/xml.h"

#include <set>
#include <unordered_set>

#include "builds/build_file.h"
#include "builds/target_machine.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {

namespace msbuild {

namespace {

constexpr size_t kMostImports = 64;
constexpr size_t kMostConfigurations = 32;

using Documents = std::map<Path, std::optional<Element>>;

const std::optional<Element> &documentOf(Path file, const Files &files, Documents &documents, Reading &reading) {
  const auto [entry, isNew] = documents.try_emplace(file);
  if (!isNew)
    return entry->second;
  if (llvm::Expected<std::string_view> text = readBuildFile(files, file); !text)
    reading.gaps.push_back({Span::whole(file), llvm::toString(text.takeError())});
  else if (entry->second = parseXml(*text, file); !entry->second)
    reading.gaps.push_back(
        {Span::whole(file),
         fmt::format("this XML is not well formed or nests deeper than {}, so its CUDA settings are not checked",
                     kDeepestElement)});
  return entry->second;
}

TracedText withSlashes(const TracedText &path) { return replaceAll(trim(path, " \t\r\n\""), "\\", TracedText("/")); }

Words itemsOf(const TracedText &list) {
  Words items;
  for (const TracedText &item : splitAt(list, ";\r\n"))
    if (!trim(item).empty())
      items.push_back(trim(item));
  return items;
}

/// One project in one configuration. As in MSBuild, all properties are worked out before any item.
class Evaluation {
public:
  Evaluation(const BuildContext &context, Path project, Documents &documents, Reading &reading)
      : context_(context), files_(context.files), project_(project), documents_(documents), reading_(reading) {}

  std::vector<Command> run(llvm::StringRef configuration) {
    properties_.set("Configuration", TracedText(configuration.split('|').first));
    properties_.set("Platform", TracedText(configuration.split('|').second));
    properties_.set("ProjectDir", TracedText(project_.parent().str() + "/"));
    properties_.set("MSBuildProjectDirectory", TracedText(project_.parent().str()));
    for (Path folder = project_.parent(); !folder.empty() && imported_.empty(); folder = folder.parent())
      import(folder / "Directory.Build.props");
    import(project_);
    if (const TracedText folder = withSlashes(properties_["CudaToolkitCustomDir"]); folder.isKnown() && !folder.empty())
      nvcc_ = folder + TracedText("/bin/nvcc");
    for (const Group &group : groups_)
      if (group.element->name == "ItemDefinitionGroup")
        for (const Element &kind : group.element->children)
          setAll(definitions_[kind.name], kind, group.isSure);
    for (const Group &group : groups_)
      for (const Element &item : group.element->children)
        if (group.element->name == "ItemGroup" && item.name == "CudaCompile" && holds(item) != false)
          compile(item);
    link();
    return std::move(commands_);
  }

private:
  struct Group {
    const Element *element = nullptr;
    bool isSure = true;
  };

  std::optional<bool> holds(const Element &element) const {
    return evaluateCondition(element["Condition"], properties_, [&](const TracedText &name) -> std::optional<bool> {
      const Path path = project_.parent() / withSlashes(name).str();
      return name.isKnown() && name.str().find(':') == std::string::npos
                 ? std::optional(files_.isFile(path) || files_.isFolder(path))
                 : std::nullopt;
    });
  }

  /// Sets a value for each child of the element. One that may or may not be set is unknown.
  void setAll(Properties &values, const Element &parent, bool isSure) const {
    const std::optional<bool> outer = holds(parent);
    for (const Element &child : parent.children)
      if (const std::optional<bool> truth = holds(child); truth != false && outer != false)
        values.set(child.name, isSure && outer && truth ? properties_.expand(trim(child.text), values)
                                                        : TracedText::unknown(child.span));
  }

  void import(Path file, bool isSure = true) {
    if (!files_.isFile(file) || !imported_.insert(file).second)
      return;
    if (imported_.size() > kMostImports) {
      reading_.gaps.push_back({Span::whole(project_), fmt::format("only {} imported files are read", kMostImports)});
      return;
    }
    reading_.filesRead[project_].insert(file);
    const TracedText outer = properties_["MSBuildThisFileDirectory"];
    properties_.set("MSBuildThisFileDirectory", TracedText(file.parent().str() + "/"));
    if (const std::optional<Element> &root = documentOf(file, files_, documents_, reading_))
      walk(*root, isSure);
    properties_.set("MSBuildThisFileDirectory", outer);
  }

  void walk(const Element &parent, bool isSure) {
    for (const Element &element : parent.children) {
      const std::optional<bool> truth = holds(element);
      if (truth == false)
        continue;
      if (element.name == "PropertyGroup")
        setAll(properties_, element, isSure);
      else if (element.name == "Import")
        follow(element, isSure && truth);
      else if (element.name.starts_with("Item"))
        groups_.push_back({&element, isSure && truth});
      else if (llvm::is_contained({"ImportGroup", "Choose", "When", "Otherwise"}, element.name))
        walk(element, isSure && truth);
      if (element.name == "When" && truth)
        break;
      isSure = isSure && element.name != "When";
    }
  }

  void follow(const Element &element, bool isSure) {
    const TracedText path = withSlashes(properties_.expand(element["Project"]));
    const TracedText name = path.substr(path.str().rfind('/') + 1);
    if (!llvm::StringRef(name.str()).starts_with_insensitive("CUDA ") || !llvm::isDigit(name.str()[strlen("CUDA ")])) {
      if (path.isKnown())
        import(element.span.file.parent() / path.str(), isSure);
      return;
    }
    // A project that tests which toolkit is installed is tied to none.
    if (!isSure)
      return;
    const TracedText version = name.substr(0, name.str().rfind('.')).substr(strlen("CUDA "));
    const TracedText nvcc = TracedText("CUDA/v") + version + TracedText("/bin/nvcc");
    nvcc_ = nvcc_.origin() ? nvcc_ : nvcc;
    add(element.span, {nvcc, TracedText("--version")});
  }

  void add(Span origin, Words words) {
    commands_.push_back({nullptr, project_, project_.parent(), {}, origin, std::move(words)});
  }

  static void addCodeGeneration(Words &words, const Properties &metadata) {
    for (const TracedText &pair : itemsOf(metadata["CodeGeneration"])) {
      const Words names = splitAt(pair, ", ");
      if (names.size() != 2) {
        words.push_back(TracedText("-gencode=") + TracedText::unknown(pair.origin()));
        continue;
      }
      // Visual Studio embeds the PTX as well.
      words.push_back(TracedText("-gencode=arch=") + names[0] + TracedText(",code=") + names[1]);
      words.push_back(TracedText("-gencode=arch=") + names[0] + TracedText(",code=") + names[0]);
    }
  }

  Words flagsOf(const Properties &metadata) const {
    Words words{nvcc_};
    addCodeGeneration(words, metadata);
    const TracedText rdc = metadata["GenerateRelocatableDeviceCode"];
    if (!rdc.empty())
      words.push_back(rdc.isKnown() ? TracedText("-rdc=") + TracedText(llvm::StringRef(rdc.str()).lower(), rdc.origin())
                                    : rdc);
    // Sources are read as on Linux, where the headers of Windows are not to be had.
    for (const TracedText &definition : itemsOf(metadata["Defines"]))
      if (!llvm::StringRef(definition.str()).ltrim('_').starts_with("WIN"))
        words.push_back(TracedText("-D") + definition);
    const auto host = definitions_.find("ClCompile");
    for (const TracedText &folders :
         {metadata["Include"],
          host == definitions_.end() ? TracedText() : host->second["AdditionalIncludeDirectories"]})
      for (const TracedText &folder : itemsOf(folders))
        words.push_back(TracedText("-I") + withSlashes(folder));
    llvm::append_range(words, splitShellWords(replaceAll(metadata["AdditionalOptions"], "\\", TracedText("/"))));
    return words;
  }

  void compile(const Element &item) {
    Properties metadata = definitions_["CudaCompile"];
    setAll(metadata, item, true);
    if (llvm::StringRef(metadata["ExcludedFromBuild"].str()).equals_insensitive("true"))
      return;
    for (const TracedText &source :
         expandWildcards(context_, project_.parent(), itemsOf(withSlashes(properties_.expand(item["Include"]))))) {
      Words words = flagsOf(metadata);
      objects_.emplace_back(fmt::format("{}.dir/{}.o", project_.stem(), objects_.size()));
      llvm::append_range(words,
                         Words{TracedText("-x=cu"), TracedText("-c"), source, TracedText("-o"), objects_.back()});
      add(item.span, std::move(words));
    }
  }

  /// The link is not modelled in full: host objects and other projects add to it.
  void link() {
    if (objects_.empty() || properties_["ConfigurationType"].str() == "StaticLibrary")
      return;
    Words words{nvcc_, TracedText::unknown(), TracedText("-o"), TracedText(fmt::format("{}.exe", project_.stem()))};
    llvm::append_range(words, objects_);
    for (const TracedText &library : itemsOf(definitions_["Link"]["AdditionalDependencies"])) {
      const TracedText name = withSlashes(library);
      words.push_back(TracedText("-l") + name.substr(0, name.str().rfind(".lib")).substr(name.str().rfind('/') + 1));
    }
    add(commands_.back().origin, std::move(words));
  }

  const BuildContext &context_;
  const Files &files_;
  Path project_;
  Documents &documents_;
  Reading &reading_;
  Properties properties_;
  std::map<std::string, Properties> definitions_;
  std::vector<Group> groups_;
  std::set<Path> imported_;
  TracedText nvcc_{"nvcc"};
  Words objects_;
  std::vector<Command> commands_;
};

/// Such as "Debug|x64". The first is taken as the default.
std::vector<std::string> configurationsOf(const Element &root) {
  std::vector<std::string> names;
  for (const Element &group : root.children)
    for (const Element &item : group.children)
      if (item.name == "ProjectConfiguration")
        names.push_back(item["Include"].str());
  std::ranges::stable_sort(names, {}, [](const std::string &name) {
    return std::pair(!name.ends_with("x64"), !name.starts_with("Release"));
  });
  return names.empty() ? std::vector<std::string>{"Release|x64"} : names;
}

void readProject(const BuildContext &context, Path file, Documents &documents, Reading &reading) {
  const std::optional<Element> &root = documentOf(file, context.files, documents, reading);
  if (!root)
    return;
  std::vector<std::string> configurations = configurationsOf(*root);
  if (configurations.size() > kMostConfigurations) {
    configurations.resize(kMostConfigurations);
    reading.gaps.push_back({Span::whole(file), fmt::format("only {} configurations are read", kMostConfigurations)});
  }
  std::unordered_set<std::string> seen;
  for (const std::string &name : configurations)
    for (Command &command : Evaluation(context, file, documents, reading).run(name)) {
      if (&name != configurations.data())
        command.condition.settings = {{Setting::Kind::Variable, "Configuration", name}};
      if (seen.insert(identityOf(command)).second)
        reading.commands.push_back(std::move(command));
    }
}

} // namespace

} // namespace msbuild

Reading readVisualStudio(const BuildContext &context) {
  Reading reading;
  msbuild::Documents documents;
  for (const Path file : context.inventory.files) {
    const llvm::StringRef text = file.extension() == ".vcxproj" ? context.files.text(file) : "";
    if (text.contains_insensitive("cuda") || text.contains(llvm::StringRef("C\0u\0d\0a", 7)))
      msbuild::readProject(context, file, documents, reading);
  }
  return reading;
}

} // namespace culift
