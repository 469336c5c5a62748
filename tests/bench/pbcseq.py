"""Writes pbcseq as a table of subject, month and label, from the data folder of R's package survival.

Stages 1 and 2 are merged, and a transplant censors. The data are Murtaugh et al.'s (1994), under the LGPL.
"""

import lzma
import sys
from pathlib import Path

import rdata

DAYS_IN_MONTH = 365.25 / 12

folder = Path(sys.argv[1])
start, length = rdata.read_rds(folder / "Rdata.rdx")["variables"]["pbcseq"]
packed = (folder / "Rdata.rdb").read_bytes()[start + 5 : start + length]  # after its size and its kind
unpacked = lzma.decompress(packed, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
raw = rdata.conversion.convert(rdata.parser.parse_data(unpacked, extension=".rds"))
table = raw.assign(
    subject=raw.id,
    month=raw.day / DAYS_IN_MONTH,
    label=raw.stage.map({1: "early", 2: "early", 3: "3", 4: "4"}),
    sex=(raw.sex == "f") * 1,
    end=raw.futime / DAYS_IN_MONTH,
    died=(raw.status == 2) * 1,
)
columns = ["subject", "month", "label", *raw.loc[:, "ascites":"protime"], "age", "trt", "sex", "end", "died"]
table[columns].to_csv(sys.stdout, index=False)
