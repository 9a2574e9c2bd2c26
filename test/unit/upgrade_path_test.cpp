#include "report/upgrade_path.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace culift {
namespace {

Finding since(Severity severity, Version release) { return {.severity = severity, .since = release}; }

std::string pathOf(const Settings &settings, const std::vector<Finding> &findings) {
  std::string text;
  for (const Stop &stop : upgradePath(settings, findings))
    text += fmt::format("{}-{}:{}e{}w ", stop.release.str(), stop.through.str(), stop.errors, stop.warnings);
  return text;
}

TEST(UpgradePath, ReleasesThatAddNothingJoinTheOneBefore) {
  EXPECT_EQ(pathOf({.to = {13, 2}, .from = Version{11, 4}},
                   {since(Severity::Error, {12, 0}), since(Severity::Error, {13, 0}), since(Severity::Error, {13, 0})}),
            "11.4-11.8:0e0w 12.0-12.9:1e0w 13.0-13.2:2e0w ");
}

TEST(UpgradePath, WithoutAnOriginItStartsBeforeTheFirstBreak) {
  EXPECT_EQ(pathOf({.to = {13, 0}}, {since(Severity::Error, {13, 0})}), "12.9-12.9:0e0w 13.0-13.0:1e0w ");
}

TEST(UpgradePath, ADeprecationOrANoteIsNoBreak) {
  EXPECT_EQ(pathOf({.to = {12, 9}}, {since(Severity::Warning, {12, 8}), since(Severity::Note, {12, 0})}),
            "12.6-12.6:0e0w 12.8-12.9:0e1w ");
}

TEST(UpgradePath, WhatBrokeBeforeTheOriginCountsThere) {
  EXPECT_EQ(pathOf({.to = {12, 0}, .from = Version{11, 8}}, {since(Severity::Error, {9, 0})}), "11.8-12.0:1e0w ");
  EXPECT_EQ(pathOf({.to = {12, 0}}, {since(Severity::Error, {5, 0})}), "10.0-12.0:1e0w ");
}

TEST(UpgradePath, ItEndsAtTheTargetWhenMovingBack) {
  EXPECT_EQ(pathOf({.to = {13, 0}, .from = Version{13, 2}}, {since(Severity::Error, {13, 0})}),
            "12.9-12.9:0e0w 13.0-13.0:1e0w ");
}

TEST(UpgradePath, AWantedGpuIsLostEvenIfNoFlagNamesIt) {
  const std::vector<Finding> findings{{.lostGpus = {"sm_52"}}};
  const std::vector<LostGpu> lost = lostGpus({.to = {13, 0}, .gpus = {70, 80}}, findings);
  ASSERT_EQ(lost.size(), 2U);
  EXPECT_EQ(lost[0].family, "Maxwell");
  EXPECT_FALSE(lost[0].isWanted);
  EXPECT_EQ(lost[1].name, "sm_70");
  EXPECT_TRUE(lost[1].isWanted);
}

} // namespace
} // namespace culift
