#include "project/build_cache.h"

#include "builds/caller_environment.h"
#include "builds/read_build.h"
#include "builds/systems.h"
#include "text/archive.h"

#include "builds/target_machine.h"
#include "builds/words.h"
#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace culift {

/// The part of a build that every slice needs.
struct CachedOutline {
  Consulted consulted;
  Generated generated;
  std::vector<Pin> pins;
  std::map<Path, std::vector<Path>> filesRead;
  uint64_t stamp = 0; ///< Ties the shards to it.
};

CULIFT_FIELDS(Consulted, texts, listings, kinds, variables)
CULIFT_FIELDS(GeneratedFile, source, text, isInString, mayBeIdle)
CULIFT_FIELDS(Generated, files, macros)
CULIFT_FIELDS(Pin, kind, span, text, release, hasMinor, gives, successor, certainName, isMissing, hostKind, clash,
              clashText)
CULIFT_FIELDS(CachedOutline, consulted, generated, pins, filesRead, stamp)
CULIFT_FIELDS(TracedText::Piece, start, length, origin, verbatim)
CULIFT_FIELDS(Option, name, value, firstWord, wordCount)
CULIFT_FIELDS(ArchitectureName, kind, number, suffix, text, digits)
CULIFT_FIELDS(CodeRequest, arch, code, keyword, options)
CULIFT_FIELDS(Input, kind, text, file, language, word)
CULIFT_FIELDS(SearchFolder, text, folder)
CULIFT_FIELDS(Step, command, driver, action, programWord, options, inputs, output, codeRequests, includeFolders,
              libraryFolders, forcedIncludes, defines, standard, rdc, hasUnknownWords)

template <typename Archive, typename Value>
  requires std::is_same_v<std::remove_const_t<Value>, Command>
void visitFields(Archive &archive, Value &command) {
  archive.transfer(command.buildFile);
  archive.transfer(command.directory);
  archive.transfer(command.condition);
  archive.transfer(command.origin);
  archive.transfer(command.words);
  size_t system = command.system ? command.system - buildSystems().data() : 0;
  archive.transfer(system);
  if constexpr (!std::is_const_v<Value>)
    command.system = &buildSystems()[system % buildSystems().size()];
}

namespace {

constexpr size_t kShards = 64;

uint64_t hashOf(llvm::StringRef text) { return llvm::xxh3_64bits(text); }

size_t shardOf(Path source) { return hashOf(source.str()) % kShards; }

uint64_t textAnswer(const Files &files, Path file) {
  const std::optional<std::string_view> text = llvm::expectedToOptional(files.read(file));
  return text ? hashOf(*text) : 0;
}

uint64_t kindAnswer(const Files &files, Path path) { return files.isFolder(path) ? 2 : files.isFile(path) ? 1 : 0; }

uint64_t listingAnswer(const Files &files, Path folder) {
  uint64_t sum = 0;
  for (const Path entry : files.list(folder))
    sum += hashOf(entry.name());
  return sum;
}

uint64_t variableAnswer(const std::string &name) {
  const std::optional<std::string> value = callersValueOf(name);
  return value ? hashOf(*value) : 0;
}

} // namespace

bool Consulted::stillHolds(const Files &files) const {
  const auto hold = [&](const std::map<Path, uint64_t> &answers, uint64_t (*ask)(const Files &, Path)) {
    return llvm::all_of(answers, [&](const auto &each) { return ask(files, each.first) == each.second; });
  };
  return hold(texts, textAnswer) && hold(kinds, kindAnswer) && hold(listings, listingAnswer) &&
         llvm::all_of(variables, [](const auto &each) { return variableAnswer(each.first) == each.second; });
}

RecordedBuild readRecordedBuild(const Settings &settings, const Files &files, const Inventory &inventory) {
  // It would otherwise appear in a folder that the build has just listed.
  if (!settings.cacheDirectory.empty())
    std::ignore = llvm::sys::fs::create_directories(settings.cacheDirectory.str());
  Files::Questions asked;
  files.recordInto(&asked);
  RecordedBuild build{readBuild(settings, files, inventory)};
  files.recordInto(nullptr);
  // A `find` that leaves the project may walk through the cache, which every run changes.
  for (std::unordered_set<Path> *paths : {&asked.kinds, &asked.listings})
    std::erase_if(*paths, [&](Path path) { return path.isWithin(settings.cacheDirectory); });
  // Make looks for very many files that are not there, and one listing answers for a whole folder.
  for (Path path : asked.kinds) {
    while (!path.parent().empty() && !files.isFolder(path.parent()))
      path = path.parent();
    if (path != settings.root && path.isWithin(settings.root))
      asked.listings.insert(path.parent());
    else
      build.consulted.kinds[path] = kindAnswer(files, path);
  }
  for (const Path file : asked.texts)
    build.consulted.texts[file] = textAnswer(files, file);
  for (const Path folder : asked.listings)
    build.consulted.listings[folder] = listingAnswer(files, folder);
  for (const std::string &name : build.facts.variablesAsked)
    build.consulted.variables[name] = variableAnswer(name);
  return build;
}

BuildCache::BuildCache(const Settings &settings, const Inventory &inventory)
    : root_(settings.root), cache_(settings.cacheDirectory, "builds") {
  uint64_t names = 0;
  for (const Path file : inventory.files)
    names += hashOf(file.str());
  for (const Path file : inventory.ignored)
    names += file.name() == "compile_commands.json" ? hashOf(file.str()) : 0;
  key_ = cache_.keyOf(fmt::format("{} {} {} {}", root_.str(), settings.to.str(), settings.buildDirectory.str(), names));
}

std::string BuildCache::keyOfShard(uint64_t stamp, size_t shard) const {
  return cache_.keyOf(fmt::format("{} {} {}", key_, stamp, shard));
}

void BuildCache::store(const RecordedBuild &build) const {
  // A variable may hold a secret, and a cache may be shared.
  const auto holdsCallersValue = [](const Step &step) {
    return llvm::any_of(step.command.condition.settings, [&](const Setting &setting) {
      const char *value = setting.kind == Setting::Kind::Environment ? std::getenv(setting.name.c_str()) : nullptr;
      return value && value != kToolkitFolder && llvm::StringRef(join(step.command.words).str()).contains(value);
    });
  };
  if (key_.empty() || llvm::any_of(build.facts.steps, holdsCallersValue))
    return;
  CachedOutline outline{
      build.consulted, build.facts.generated, build.facts.pins, {}, hashOf(bytesOf(build.consulted, root_))};
  for (const auto &[top, read] : build.facts.filesRead)
    outline.filesRead[top].assign(read.begin(), read.end());
  std::array<std::set<size_t>, kShards> shards;
  for (const auto &[index, step] : llvm::enumerate(build.facts.steps))
    for (const Input &input : step.inputs)
      if (input.kind == Input::Kind::Source)
        shards[shardOf(input.file)].insert(index);
  for (const auto &[shard, indexes] : llvm::enumerate(shards)) {
    // As a map from each index to its step, without copying one.
    ArchiveWriter writer(root_);
    writer.transfer(indexes.size());
    for (const size_t index : indexes) {
      writer.transfer(index);
      writer.transfer(build.facts.steps[index]);
    }
    cache_.store(keyOfShard(outline.stamp, shard), writer.bytes);
  }
  cache_.store(key_, bytesOf(outline, root_));
  cache_.prune();
}

std::optional<BuildFacts> BuildCache::load(const Files &files, const std::vector<Path> &sources) const {
  std::optional<CachedOutline> outline = fromBytes<CachedOutline>(cache_.load(key_).value_or(""), root_);
  if (!outline || !outline->consulted.stillHolds(files))
    return std::nullopt;
  std::set<size_t> shards;
  for (const Path source : sources)
    shards.insert(shardOf(source));
  std::map<size_t, Step> steps;
  for (const size_t shard : shards) {
    auto more = fromBytes<std::map<size_t, Step>>(cache_.load(keyOfShard(outline->stamp, shard)).value_or(""), root_);
    if (!more)
      return std::nullopt;
    steps.merge(*more);
  }
  BuildFacts build{.generated = std::move(outline->generated), .pins = std::move(outline->pins)};
  for (const auto &[top, read] : outline->filesRead)
    build.filesRead[top].insert(read.begin(), read.end());
  for (Step &step : llvm::make_second_range(steps)) {
    const auto isOther = [&](const Input &input) {
      return input.kind == Input::Kind::Source && !std::ranges::binary_search(sources, input.file);
    };
    if (std::erase_if(step.inputs, isOther);
        llvm::is_contained(llvm::map_range(step.inputs, std::mem_fn(&Input::kind)), Input::Kind::Source))
      build.steps.push_back(std::move(step));
  }
  return build;
}

} // namespace culift
