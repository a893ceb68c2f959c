// Which release of HIP the program was built for, and which one the stand-in acts as.
#pragma once

#include "hip/settings.hpp"

namespace andesite::detail::sim::hip {

inline constexpr RuntimeVersion newest_release{7, 2};

/// The release whose rules the program expects.
RuntimeVersion acting_release(const Settings& settings);

/// The major version whose enumerations are compiled into the program.
int compiled_major(const Settings& settings);

/// Whether the program has the enumerations of HIP 5.2 or before, some of which changed within
/// HIP 5.
bool is_hip_5_2(const Settings& settings);

/// What the code at `caller` is told. Code that opened HIP by itself is tied to no release.
RuntimeVersion reported_release(const Settings& settings, const void* caller);

}  // namespace andesite::detail::sim::hip
