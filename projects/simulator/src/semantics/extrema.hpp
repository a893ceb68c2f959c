// The minima and maxima of floats, in three families that differ in what a NaN does.
#pragma once

#include "semantics/numbers.hpp"

namespace andesite::detail::sim {

enum class NanRule : u8 {
  signalling_wins,  ///< Before gfx12, and there only in IEEE mode. A quiet one loses.
  loses,
  wins,
};

template <NanRule Rule, bool Larger>
struct Extremum {
  template <class Real>
  Real operator()(Real a, Real b, FloatMode mode) const {
    const Real number = Larger ? max_number(a, b) : min_number(a, b);
    if constexpr (Rule == NanRule::loses) return quieted(number);
    if constexpr (Rule == NanRule::wins) return std::isunordered(a, b) ? a + b : number;
    const bool signals = bits_of(quieted(a)) != bits_of(a) || bits_of(quieted(b)) != bits_of(b);
    return signals && mode.has(FloatMode::ieee) ? a + b : number;
  }
};

using OldMin = Extremum<NanRule::signalling_wins, false>;
using OldMax = Extremum<NanRule::signalling_wins, true>;
using MinNum = Extremum<NanRule::loses, false>;
using MaxNum = Extremum<NanRule::loses, true>;
using Minimum = Extremum<NanRule::wins, false>;
using Maximum = Extremum<NanRule::wins, true>;

}  // namespace andesite::detail::sim
