"""Writes the random program of a seed. Nothing that it does is undefined, or left open by C++."""

import contextlib
import random
import re
from typing import NamedTuple

import expressions
from operands import CELL_BYTES, FLOATS, INTEGERS, POOL_CELLS, Type, random_bits

STATEMENTS = 72
I32, U32, F32 = Type("i", 32), Type("u", 32), Type("f", 32)
IDIOMS = {Type.named(name): forms for name, forms in expressions.IDIOMS.items()}


class Variable(NamedTuple):
    name: str
    type: Type
    is_uniform: bool  # Expressions of such variables alone tend to run on the scalar unit.
    length: int = 0  # Of an array, or of a vector that is indexed as one.


class Program(NamedTuple):
    source: str
    flushes: bool
    cells: int  # The results of each lane. The line that gives the third has `out + 2,`.


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.flushes = seed % 4 == 3
        floats = [type_ for type_ in FLOATS if not (self.flushes and type_.kind == "bf")]
        # Few types to a program make values meet.
        self.scalars = [I32, F32, *self.rng.sample(INTEGERS, 3), *self.rng.sample(floats, 2)]
        self.lines = []
        self.variables = []
        self.functions = []
        self.cells = 0
        self.names = 0
        self.depth = 0
        self.is_divergent = False
        self.in_loop = False

    def chance(self, probability):
        return self.rng.random() < probability

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def scalar_type(self):
        return self.rng.choice(self.scalars)

    def any_type(self):
        element = self.scalar_type()
        count = self.rng.choice([1, 1, 1, 1, 2, 2, 4])
        return element._replace(count=min(count, 8 * CELL_BYTES // element.bits))

    def constant(self, type_):
        def element():
            bits = random_bits(self.rng, type_.element, self.flushes, is_constant=True)
            return f"as<{type_.element}>(u{type_.bits}({bits:#x}))"

        if type_.count == 1 or self.chance(0.5):
            return f"{type_}({element()})"
        return f"{type_}{{{', '.join(element() for _ in range(type_.count))}}}"

    def visible(self, uniform, are_arrays=False):
        return [
            variable
            for variable in self.variables
            if (variable.is_uniform or not uniform) and bool(variable.length) == are_arrays
        ]

    def leaf(self, type_, uniform):
        known = [variable for variable in self.visible(uniform) if variable.type == type_]
        if known and self.chance(0.6):
            return self.rng.choice(known).name
        return self.input(type_, uniform)

    def input(self, type_, uniform):
        who = "group" if uniform or self.chance(0.2) else "lane"
        place = self.rng.randrange(POOL_CELLS)
        return f"input<{type_}>(in, {type_.pool} + ({who} + {place}) % {POOL_CELLS})"

    def expression(self, type_, uniform, depth):
        if depth <= 0:
            return self.leaf(type_, uniform)
        if self.chance(0.25):
            make = self.from_other_type if type_.count == 1 else self.vector
            return make(type_, uniform, depth)
        is_idiom = type_ in IDIOMS and self.chance(0.2)
        forms = IDIOMS[type_] if is_idiom else expressions.forms_of(type_)
        text = self.fill(self.rng.choice(forms), type_, uniform, depth)
        return f"rounded<{type_}>({text})" if type_.is_float else f"{type_}({text})"

    def operand(self, type_, uniform, depth):
        return self.expression(type_, uniform, depth - self.rng.choice([1, 2, 2]))

    def fill(self, form, type_, uniform, depth):
        def part(key):
            if key in ("a", "b", "c"):
                return self.operand(type_, uniform, depth)
            if ":" in key:
                return self.leaf(Type.named(key[2:]), uniform)
            if key in ("k", "m"):
                return self.constant(type_)
            if key in ("s", "t"):
                return str(self.rng.randrange(type_.bits))
            if key in ("0", "1"):
                return f"{type_}({type_.element}({key}))"
            return {
                "p": lambda: self.condition(uniform, depth - 1),
                "n": lambda: f"{type_}({self.leaf(type_, uniform)} & {type_.bits - 1})",
                "i": lambda: self.operand(I32, uniform, depth),
                "w": lambda: self.input(U32, uniform),
                "<": lambda: self.rng.choice(["<", "<=", ">", ">=", "==", "!="]),
                "class": lambda: self.rng.getrandbits(8) << 2 | self.rng.choice([0, 3]),
                "T": lambda: type_,
                "U": lambda: type_.unsigned,
                "W": lambda: U32 if type_.count == 1 and type_.bits < 32 else type_.unsigned,
                "D": lambda: type_._replace(bits=max(2 * type_.bits, 32)),
                "B": lambda: type_.bits,
            }[key]()

        field = re.compile(r"\{([\w:<]+)\}")
        parts = {key: str(part(key)) for key in dict.fromkeys(field.findall(form))}
        form = form.replace("elementwise_", "__builtin_elementwise_")
        return field.sub(lambda found: parts[found[1]], form)

    def condition(self, uniform, depth):
        if self.chance(0.15):
            first, second = (self.condition(uniform or self.chance(0.3), depth - 1) for _ in "ab")
            return f"({first} {self.rng.choice(['&&', '||', '!='])} {second})"
        type_ = self.scalar_type()
        forms = expressions.FLOAT_CONDITIONS if type_.is_float else expressions.INTEGER_CONDITIONS
        return f"({self.fill(self.rng.choice(forms), type_, uniform, depth)})"

    def element_of(self, array, uniform):
        return f"{array.name}[{self.leaf(U32, uniform or self.chance(0.4))} % {array.length}]"

    def from_other_type(self, type_, uniform, depth):
        arrays = [array for array in self.visible(uniform, are_arrays=True) if array.type == type_]
        if arrays and self.chance(0.6):
            return f"{type_}({self.element_of(self.rng.choice(arrays), uniform)})"
        source = self.any_type()
        value = self.operand(source, uniform, depth + 1 if self.chance(0.3) else depth)
        if source.bits * source.count == type_.bits and self.chance(0.5):
            value = f"as<{type_}>({f'canonical({value})' if source.is_float else value})"
            return f"tamed({value})" if type_.is_float else value
        if source.count > 1:
            fixed = self.rng.randrange(source.count)
            index = fixed if self.chance(0.7) else f"{self.leaf(U32, uniform)} % {source.count}"
            value = f"{source.element}({value}[{index}])"
        return self.converted(value, source.element, type_)

    def converted(self, value, source, type_):
        if type_.is_float:
            # Compilers differ in whether they round these once or twice.
            detour = "bf" in (source.kind, type_.kind)
            return f"rounded({type_}({f'f32({value})' if detour else value}))"
        if not source.is_float:
            return f"{type_}({value})"
        if source.kind == "f" and self.chance(0.15):
            return f"{type_}(exponent({value}))"
        power = min(type_.bits - (type_.kind == "i"), 15 if source == Type("f", 16) else 64)
        above = f"-0x1p{power}F" if type_.kind == "i" else "-1"
        return f"truncated<{type_}>({value}, {source}({above}), {source}(0x1p{power}F))"

    def vector(self, type_, uniform, depth):
        if self.chance(0.4):
            elements = (self.operand(type_.element, uniform, depth) for _ in range(type_.count))
            return f"({type_}{{{', '.join(elements)}}})"
        source = self.scalar_type()._replace(count=type_.count)
        is_defined = (type_.is_float or not source.is_float) and (
            "bf" not in (source.kind, type_.kind) or F32 in (source.element, type_.element)
        )
        if is_defined and source.bits * source.count <= 8 * CELL_BYTES and self.chance(0.6):
            value = self.operand(source, uniform, depth)
            return f"rounded(__builtin_convertvector({value}, {type_}))"
        both = ", ".join(self.operand(type_, uniform, depth) for _ in "ab")
        picks = ", ".join(str(self.rng.randrange(2 * type_.count)) for _ in range(type_.count))
        return f"{type_}(__builtin_shufflevector({both}, {picks}))"

    def line(self, text):
        self.lines.append("  " * self.depth + text)

    def show(self, statement, variable):
        value = f"canonical({variable.name})" if variable.type.is_float else variable.name
        self.line(f"{statement}; see(out + {self.cells}, {value});")
        self.cells += 1

    @contextlib.contextmanager
    def block(self, opening, uniform=True, is_loop=False, closing="}"):
        saved = len(self.variables), self.is_divergent, self.in_loop
        self.line(f"{opening} {{")
        self.depth += 1
        self.is_divergent |= not uniform
        self.in_loop |= is_loop
        yield
        self.depth -= 1
        self.line(closing)
        count, self.is_divergent, self.in_loop = saved
        del self.variables[count:]

    def define(self, type_, uniform, value):
        variable = Variable(self.name("v"), type_, uniform)
        self.show(f"{type_} {variable.name} = {value}", variable)
        self.variables.append(variable)

    def definition(self, uniform):
        type_ = self.any_type()
        self.define(type_, uniform, self.expression(type_, uniform, 2))

    def assignment(self, uniform):
        targets = [v for v in self.visible(uniform=False) if v.name.startswith("v")]
        targets = [v for v in targets if not (v.is_uniform and self.is_divergent)]
        if not targets:
            return self.definition(uniform)
        target = self.rng.choice(targets)
        value = self.expression(target.type, target.is_uniform, 2)
        return self.show(f"{target.name} = {value}", target)

    def array(self, uniform):
        type_, length = self.scalar_type(), self.rng.choice([4, 8, 16, 40])
        array = Variable(self.name("a"), type_, uniform, length)
        if length <= 16 and self.chance(0.5):
            self.line(f"{type_._replace(count=length)} {array.name} = {{}};")
        else:
            self.line(f"{type_} {array.name}[{length}];")
        place = f"{type_.pool} + ({'group' if uniform else 'lane'} + 7 * i) % {POOL_CELLS}"
        self.line(
            f"for (u32 i = 0; i < {length}; ++i) {array.name}[i] = input<{type_}>(in, {place});"
        )
        self.variables.append(array)
        self.store(uniform)

    def store(self, uniform):
        arrays = self.visible(uniform=False, are_arrays=True)
        if not arrays:
            return self.array(uniform)
        array = self.rng.choice(arrays)
        value = self.expression(array.type, array.is_uniform, 1)
        self.line(f"{self.element_of(array, array.is_uniform)} = {value};")
        return self.define(array.type, array.is_uniform, self.element_of(array, array.is_uniform))

    def call(self, uniform):
        if not self.functions:
            return self.definition(uniform)
        names, result, parameters = self.rng.choice(self.functions)
        callee = names[0]
        if len(names) > 1:
            callee = f"({self.condition(uniform, 0)} ? &{names[0]} : &{names[1]})"
        kept = Variable(self.name("v"), parameters[0], False)
        self.line(f"{kept.type} {kept.name} = {self.leaf(kept.type, uniform)};")
        arguments = ", ".join(self.expression(type_, uniform, 1) for type_ in parameters[1:])
        self.define(result, False, f"{callee}(in, out, lane, group, {kept.name}, {arguments})")
        self.variables.append(kept)
        return self.show("", kept)

    def branch(self, uniform):
        with self.block(f"if {self.condition(uniform, 1)}", uniform):
            self.statements(self.rng.randint(1, 3))
            if self.in_loop and self.chance(0.4):
                self.line(self.rng.choice(["break;", "continue;"]))
        if self.chance(0.5):
            with self.block("else", uniform):
                self.statements(self.rng.randint(1, 2))

    def switch(self, uniform):
        with self.block(f"switch ({self.leaf(U32, uniform)} % 5)", uniform):
            for label in self.rng.sample(["case 0", "case 1", "case 3", "default"], 3):
                with self.block(
                    f"{label}:", closing=self.rng.choice(["} break;", "} break;", "}"])
                ):
                    self.assignment(uniform)

    def loop(self, uniform):
        counter = Variable(self.name("n"), U32, uniform)
        i = counter.name
        head = f"for (u32 {i} = 0, end = {self.leaf(U32, uniform)} % 6; {i} < end; ++{i})"
        with self.block(head, uniform, is_loop=True):
            self.variables.append(counter)
            self.assignment(uniform)
            self.statements(self.rng.randint(1, 3))

    def statements(self, count):
        """Writes at least so many results."""
        end = self.cells + count
        while self.cells < end:
            kinds = 12 * [self.definition] + 3 * [self.assignment] + [self.store, self.call]
            if self.depth <= 3:
                kinds += [
                    self.branch,
                    self.branch,
                    self.loop,
                    self.rng.choice([self.switch, self.array]),
                ]
            self.rng.choice(kinds)(self.chance(0.35))

    def function(self, count):
        """Several of one type are called through a pointer. The first parameter is a reference."""
        result = self.any_type()
        parameters = [self.any_type() for _ in range(self.rng.randint(2, 4))]
        names = [self.name("function") for _ in range(count)]
        for name in names:
            variables = [Variable(self.name("v"), type_, False) for type_ in parameters]
            first, *others = variables
            listed = ", ".join(f"{variable.type} {variable.name}" for variable in others)
            with self.block(
                f"CALLED {result} {name}(PARAMETERS, {first.type}& {first.name}, {listed})"
            ):
                self.variables += variables
                self.show(f"{first.name} = {self.expression(first.type, False, 1)}", first)
                self.statements(2)
                self.line(f"return {self.expression(result, False, 1)};")
        return names, result, parameters


def program_of(seed):
    writer = Writer(seed)
    writer.line(f"#define FLUSHES {int(writer.flushes)}")
    writer.line('#include "prelude.hpp"')
    writer.functions = [writer.function(count) for count in writer.rng.choice([[], [1], [1, 2]])]
    with writer.block("HELPER void program(PARAMETERS)"):
        writer.statements(STATEMENTS)
    return Program("\n".join(writer.lines) + "\n", writer.flushes, writer.cells)
