#include "validate/data_comparison.h"

#include <cmath>
#include <cstring>

// A small integer read as a floating-point number is absurdly small, and an address or a hash is as often absurdly
// large. So only a word of everyday size gets a tolerance, and all others must be equal.

namespace culift {
namespace {

template <typename Value>
Value valueAt(std::string_view bytes, size_t offset) {
  Value value{};
  std::memcpy(&value, bytes.data() + offset, std::min(sizeof value, bytes.size() - offset));
  return value;
}

template <typename Real>
bool isEveryday(Real value) {
  return value == 0 || (std::abs(value) > 1e-20 && std::abs(value) < 1e20);
}

/// The lower half of a computed double is noise, and so rarely an everyday float; that of a pair of floats always is.
bool holdsDoubles(std::string_view bytes) {
  bool hasNoise = false;
  for (size_t at = 0; at < bytes.size(); at += sizeof(double)) {
    if (bytes.size() % sizeof(double) != 0 || !isEveryday(valueAt<double>(bytes, at)))
      return false;
    const float lower = std::abs(valueAt<float>(bytes, at));
    hasNoise |= lower != 0 && (std::isnan(lower) || lower <= 1e-8 || lower >= 1e8);
  }
  return hasNoise;
}

template <typename Real>
std::optional<size_t> firstDifference(std::string_view old, std::string_view again, std::string_view now,
                                      double tolerance) {
  constexpr double kNoiseMargin = 10, kMostRounding = 1e-2;
  double logarithms = 0, count = 0, noise = 0;
  for (size_t at = 0; at < old.size(); at += sizeof(Real)) {
    const Real one = valueAt<Real>(old, at), other = valueAt<Real>(again, at);
    if (isEveryday(one) && isEveryday(other)) {
      logarithms += one != 0 ? std::log(std::abs(one)) : 0;
      count += one != 0;
      noise = std::max<double>(noise, std::abs(one - other));
    } else if (old.substr(at, sizeof(Real)) != again.substr(at, sizeof(Real))) {
      return std::nullopt; // Times, addresses or random numbers: the old program does not repeat this itself.
    }
  }
  // What is left where terms cancel is as inexact as the terms were.
  const double typical = count > 0 ? std::exp(logarithms / count) : 0;
  for (size_t at = 0; at < old.size() && noise <= kMostRounding * typical; at += sizeof(Real)) {
    const Real one = valueAt<Real>(old, at), other = valueAt<Real>(now, at);
    const bool isClose =
        isEveryday(one) && isEveryday(other) &&
        std::abs(one - other) <= tolerance * std::max<double>(std::abs(one), typical) + kNoiseMargin * noise;
    if (!isClose && old.substr(at, sizeof(Real)) != now.substr(at, sizeof(Real)))
      return at;
  }
  return std::nullopt;
}

std::vector<uint32_t> sortedWords(std::string_view bytes) {
  std::vector<uint32_t> words;
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t))
    words.push_back(valueAt<uint32_t>(bytes, at));
  llvm::sort(words);
  return words;
}

} // namespace

std::optional<std::string> differenceInData(std::string_view old, std::string_view again, std::string_view now,
                                            double tolerance) {
  if (old == now || old.size() != again.size())
    return std::nullopt;
  if (old.size() != now.size())
    return fmt::format("it has {} bytes, and had {}", now.size(), old.size());
  // The order of atomics shuffles a list and keeps its items.
  if (old != again && sortedWords(old) == sortedWords(again))
    return sortedWords(old) == sortedWords(now) ? std::nullopt
                                                : std::optional<std::string>("it holds other values, in any order");
  const bool hasDoubles = holdsDoubles(old);
  const std::optional<size_t> first = hasDoubles ? firstDifference<double>(old, again, now, tolerance)
                                                 : firstDifference<float>(old, again, now, tolerance);
  if (first && hasDoubles)
    return fmt::format("at byte {} it holds {}, and held {}, read as doubles", *first, valueAt<double>(now, *first),
                       valueAt<double>(old, *first));
  if (!first)
    return std::nullopt;
  if (const auto one = valueAt<float>(old, *first), other = valueAt<float>(now, *first);
      isEveryday(one) && isEveryday(other))
    return fmt::format("at byte {} it holds {}, and held {}, read as floats", *first, other, one);
  return fmt::format("at byte {} it holds {}, and held {}, read as integers", *first, valueAt<int32_t>(now, *first),
                     valueAt<int32_t>(old, *first));
}

} // namespace culift
