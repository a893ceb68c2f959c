"""CSV files and call logs, as `andesite tune --dry-run` reads them."""

import json
import os
import subprocess

import pytest
from tuning_support import COMMAND, SAMPLES, WAYS_TO_SAVE, complaint, run, shapes_in

TABLE = """\
M,N,K,dtype,out_dtype,epilogue
1,1280,8192,bf16,f32,
128,4096,1024,f16,f16,bias+gelu
"""
LOG = (SAMPLES / "calls_v1.jsonl").read_text()


def shape(m, n, k, dtype="bf16", out_dtype="bf16", **others):
    usual = {"m": m, "n": n, "k": k, "dtype": dtype, "out_dtype": out_dtype, "layout": "rcr"}
    return usual | others


def scales(kind):
    return {"a_scale": kind, "b_scale": kind}


IN_TABLE = [
    shape(1, 1280, 8192, "bf16", "f32"),
    shape(128, 4096, 1024, "f16", "f16", epilogue=["bias", "gelu"]),
]
IN_LOG = [
    shape(24, 40, 16, "f16", "f16"),
    shape(
        *(8, 16, 32, "i8", "bf16"),
        **scales("line"),
        batch=2,
        epilogue=["bias", "clamp"],
        flags=["batch_invariant"],
    ),
]


def each_line(change):
    return "".join(change(line) + "\n" for line in TABLE.splitlines())


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize(
    ("text", "expected"), [(TABLE, IN_TABLE), (LOG, IN_LOG)], ids=["csv", "log"]
)
def test_the_way_a_file_is_saved_changes_nothing(file, way, text, expected):
    assert shapes_in(file(WAYS_TO_SAVE[way](text))) == expected
    assert shapes_in(file(WAYS_TO_SAVE[way]('Our "big model, M and N\n' + text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        TABLE.upper(),
        TABLE.lower(),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        TABLE.replace("out_dtype", "Out Dtype").replace("bias+gelu", '"bias, gelu"'),
        TABLE.replace("1280", "1280.0").replace("128,", "\xa0128,"),
        TABLE.replace(",", ";").replace("1280", "1280,00"),
        TABLE.replace("1280", "1.28E+03").replace("8192", "8.192000000000000000e+03"),
        "sep=;\nShapes;;;;;\n;;;;;\n" + TABLE.replace(",", ";") + ";;;;;\n",
        "# " + TABLE + "# 7,7,7\n",
        TABLE + "\ufeff" + TABLE,
        each_line(lambda line: ",".join(f'"{cell}"' for cell in line.split(","))),
        each_line(lambda line: ",".join(reversed(line.split(",")))),
        each_line(lambda line: line + ",,"),
        each_line(lambda line: ("," if line.startswith("M") else "0,") + line),
        "Größen\n".encode("cp1252") + TABLE.encode(),
    ],
)
def test_a_table_from_a_spreadsheet_or_a_person_gives_the_same_shapes(file, text):
    assert shapes_in(file(text)) == IN_TABLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("M,N,K\n1,64,128", shape(1, 64, 128)),
        ("B,M,N,K\n16, 1, 64, 128", shape(1, 64, 128, batch=16)),
        ("M,N,K,q_dtype_w\n1,64,128,torch.int8", shape(1, 64, 128, "i8", **scales("line"))),
        (
            "M,N,K,dtype,q_dtype_w\n1,64,128,torch.float16,torch.float8_e4m3fnuz",
            shape(1, 64, 128, "f8_e4m3_fnuz", "f16", **scales("line")),
        ),
        (
            "M,N,K,bias,dtype,outdtype,scaleAB\n1,64,128,False,torch.bfloat16,torch.float32,False",
            shape(1, 64, 128, "bf16", "f32"),
        ),
        (
            "M,N,K,bias,dtype,outdtype,scaleAB\n1,64,128,True,torch.float8_e4m3fn,torch.half,True",
            shape(1, 64, 128, "f8_e4m3", "f16", epilogue=["bias"], **scales("line")),
        ),
        ("M,N,K,dtype\n1,64,128,torch.int8", shape(1, 64, 128, "i8", "i32")),
        (
            "m,n,k,layout,groups,allow_tf32,dtype\n8,64,128,CRR,4,yes,fp32",
            shape(
                *(8, 64, 128, "f32", "f32"),
                layout="crr",
                batch=4,
                flags=["grouped_rows", "allow_tf32"],
            ),
        ),
    ],
)
def test_each_column_has_its_meaning(file, text, expected):
    assert shapes_in(file(text)) == [expected]


def test_options_fill_in_what_a_row_leaves_out(file):
    table = file("M,N,K,q_dtype_w,b_scale\n1,256,256,,\n2,256,256,f8_e5m2,line")
    options = ["--dtype", "torch.float8_e4m3fn", "--a-scale", "block", "--b-scale", "block"]
    assert shapes_in(table, *options) == [
        shape(1, 256, 256, "f8_e4m3", **scales("block")),
        shape(2, 256, 256, "f8_e5m2", a_scale="block", b_scale="line"),
    ]
    assert complaint(table, "--dtype", "int4").startswith("the command line: 'int4' is not a type")


def test_columns_without_a_meaning_are_named(file):
    report = run(COMMAND, "tune", "--dry-run", file("cu_num,M,N,K,dtpye\n80,1,8,8,f16"))
    assert "these columns are not used: 'cu_num' 'dtpye'" in report["notes"][0]
    assert report["notes"][0] in report["stderr"]


def test_a_type_that_nothing_names_is_pointed_out(file):
    def notes(text, *options):
        return run(COMMAND, "tune", "--dry-run", file(text), *options)["notes"]

    (note,) = notes("M,N,K\n1,8,8\n2,8,8")
    assert "no column names a type, so it is bf16" in note
    assert notes("M,N,K\n1,8,8", "--dtype", "bf16") == notes("M,N,K,q_dtype_w\n1,8,8,i8") == []


def test_several_files_give_each_shape_once(file):
    assert shapes_in(file(TABLE), file(LOG + LOG, "log"), file(TABLE, "again")) == IN_TABLE + IN_LOG


def test_each_of_numpys_headers_counts_in_files_that_were_joined(file):
    both = [shape(1, 8, 16), shape(2, 32, 24)]
    assert shapes_in(file("# M,N,K\n1,8,16\n# more\n# K,N,M\n24,32,2")) == both
    assert shapes_in(file("# M,N,K\n1,8,16\nK,N,M\n# N,M,K\n24,32,2")) == both
    assert shapes_in(file("# 7,8,9\nM,N,K\n1,8,16\n# K,N,M\n2,32,24")) == both


def test_one_shape_needs_no_file(file):
    assert shapes_in("gemm", "--m", "3", "--n", "8", "--k", "16") == [shape(3, 8, 16)]
    for arguments in [[], ["-m", "3"], [file(TABLE), "-m", "3"], [""]]:
        done = subprocess.run([COMMAND, "tune", *arguments], capture_output=True, check=False)
        assert done.returncode == 2


def test_a_log_of_every_m_is_thinned_out(file):
    first = LOG.splitlines()[0]
    log = file("\n".join(first.replace('"m": 24', f'"m": {m}') for m in range(1, 4097)))
    kept = [each["m"] for each in shapes_in(log)]
    assert len(kept) < 60
    assert all(any(m <= timed <= m * 8 / 7 for timed in kept) for m in range(1, 4097))


def test_a_log_may_hold_calls_of_later_operations(file):
    later = '{"format": "andesite-calls", "version": 1, "operation": "pooling"}\n'
    assert shapes_in(file(later + LOG)) == IN_LOG
    assert complaint(file(later)) == "FILE: it has nothing to tune"


def changed_log(**changes):
    line = json.loads(LOG.splitlines()[0])
    line["problem"] |= changes
    return LOG + json.dumps(line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "FILE: it is empty"),
        ("M,N,K\n", "FILE: it has nothing to tune"),
        ("1,2,3\n", "FILE, line 1: neither this line nor the next 100 is a header"),
        ("Mine\n1;2;3\nM;N;K\n4;5;6", "FILE, line 2: this row of numbers is above the header"),
        (TABLE + LOG, "FILE, line 4: "),
        ("M,N,K,m\n", "FILE, line 1: the columns 'M' and 'm' say the same thing"),
        ("M,N,K\r\n\r\n1,x,3", "FILE, line 3: 'N' is 'x', but must be a whole number"),
        ("M,N,K\n#REF!,2,3", "FILE, line 2: 'M' is '#REF!'"),
        ("M,N,K\n#N/A,2,3", "FILE, line 2: 'M' is '#N/A'"),
        ("M,N,K\nnan,2,3", "FILE, line 2: 'M' is 'nan'"),
        ("M,N,K\n1.25e1,2,3", "FILE, line 2: 'M' is '1.25e1'"),
        ("M,N,K\n0,2,3", "FILE, line 2: 'M' is '0'"),
        ("M,N,K\n-1,2,3", "FILE, line 2: 'M' is '-1'"),
        ("M,N,K\n1.5,2,3", "FILE, line 2: 'M' is '1.5'"),
        ("M;N;K\n4.000;2;3", "FILE, line 2: 'M' is '4.000'"),
        ("M,N,K\n1,2,99999999999999999999", "FILE, line 2: 'K' is '9999"),
        ("M,N,K\n1,024,2,3", "FILE, line 2: there are 4 cells, but the header names 3"),
        ("M,N,K\n1,2", "FILE, line 2: 'K' is empty"),
        ("M,N,K,dtype\n1,2,3", "FILE, line 2: 'dtype' is empty, but must be a type"),
        ('M,N,K\n1,2,"3\n4,5,6', "FILE, line 2: a quote is never closed"),
        ("M,N,K,dtype\n1,2,3,fp8", "FILE, line 2: 'fp8' does not say which encoding"),
        ("M,N,K,q_dtype_w\n1,2,3,torch.uint4", "FILE, line 2: 'torch.uint4' is not a type"),
        ("M,N,K,dtype\n1,2,3,u8", "FILE, line 2: "),
        ("M,N,K,a_scale\n1,2,300,block", "FILE, line 2: "),
        ("M,N,K,a_scale\n1,2,3,row", "FILE, line 2: 'a_scale' is 'row'"),
        ("M,N,K,bias\n1,2,3,maybe", "FILE, line 2: 'bias' is 'maybe', but must be true or false"),
        ("M,N,K,layout\n1,2,3,nt", "FILE, line 2: 'layout' is 'nt'"),
        ("M,N,K,epilogue\n1,2,3,tanh", "FILE, line 2: 'epilogue' is 'tanh'"),
        ("M,N,K,B,groups\n1,2,3,4,5", "FILE, line 2: there are both groups and a batch"),
        (f"M,N,K\n{2**40},{2**40},1", "FILE, line 2: a matrix of"),
        ("M,N,K\n1,2,\0", "FILE, line 2: there is a zero byte"),
        (TABLE.encode("utf-16")[:-1], "FILE, line 3: the UTF-16 text is damaged"),
        ("M,N,K\n\udc00,1,1\n".encode("utf-16", "surrogatepass"), "FILE, line 2: the UTF-16 text"),
        (LOG[:-20], "FILE, line 2: this is not valid JSON"),
        (
            LOG.replace('"version": 1', '"version": 2'),
            "FILE, line 1: this is a call log of version 2",
        ),
        (changed_log(m="8"), "FILE, line 3: 'm' is the string '8'"),
        (changed_log(n=41), "FILE, line 3: "),
        (changed_log(size=1), "FILE, line 3: the key 'size' is unknown"),
        (changed_log(M=1), "FILE, line 3: the key 'M' is given twice"),
        ((SAMPLES / "tuning_v1.json").read_text(), "FILE, line 1: this JSON is not a call log"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_mistake_is_refused_with_its_line_and_cause(file, text, message):
    assert complaint(file(text)).startswith(message)


def test_each_limit_is_kept(file):
    assert "line 100002: there are more than 100000" in complaint(
        file("M,N,K" + "\n1,1,1" * 100_001)
    )
    assert "line 2: there are more than 1024 columns" in complaint(file("M,N,K\n" + "," * 10**6))
    assert "line 1: it nests more than 32 levels" in complaint(file('{"a":' + "[" * 10**6))
    assert shapes_in(file("title\n" * 100 + TABLE)) == IN_TABLE
    assert "the next 100" in complaint(file("title\n" * 101 + TABLE))
    large = file(TABLE)
    os.truncate(large, 64 * 2**20 + 1)
    assert "the limit is 67108864" in complaint(large)


def test_what_is_no_file_is_refused_without_a_wait(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "only a regular file" in complaint(tmp_path / "pipe")
    assert "No such file" in complaint(tmp_path / "absent")
    assert "directory" in complaint(tmp_path)
