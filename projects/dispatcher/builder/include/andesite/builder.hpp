// Kernels as types, and their descriptions. It takes C++20, and no GPU compiler. docs/builder.md is
// the manual.
#pragma once

#include <andesite/andesite.hpp>
#include <andesite/builder/conv_kernel.hpp>
#include <andesite/builder/conv_spec.hpp>
#include <andesite/builder/description.hpp>
#include <andesite/builder/named_kernel.hpp>
