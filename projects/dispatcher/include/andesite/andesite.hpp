// Andesite's C++17 interface: owning handles and typed results over <andesite/andesite.h>, whose
// comments give each call's contract. docs/api.md is the manual.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/attention.hpp>
#include <andesite/api/conv.hpp>
#include <andesite/api/device.hpp>
#include <andesite/api/gemm.hpp>
#include <andesite/api/primitive.hpp>
#include <andesite/api/quantize.hpp>
#include <andesite/api/reports.hpp>
#include <andesite/api/status.hpp>
