# Checks that a folder of lib includes only itself and earlier layers, and that each library stays in its folder.

BEGIN {
    count = split("base stream,table study metrics report plot network cpu,cuda device train forecast clean,prepare,sim cli", layers, " ")
    for (rank = 1; rank <= count; rank++)
        for (i = split(layers[rank], folders, ","); i > 0; i--)
            layer[folders[i]] = rank
    owner["utf8proc.h"] = "base"
    owner["csv.h"] = owner["zlib.h"] = owner["iconv.h"] = "table"
    owner["cblas.h"] = "cpu"
    owner["cuda_runtime.h"] = owner["cublas_v2.h"] = "cuda"
}

function refuse(why) {
    print FILENAME ":" FNR ": " why
    failed = 1
}

FNR == 1 {
    split(FILENAME, path, "/")
    folder = path[2]
    if (!(folder in layer))
        refuse("lib/" folder " has no layer; add it to make/layers.awk")
}

$1 == "#include" {
    split(substr($2, 2, length($2) - 2), included, "/")
    used = included[1]
    if ($2 ~ /^"/ && used != folder && (used in layer) && layer[used] >= layer[folder])
        refuse("lib/" folder " may not include lib/" used ", which is not an earlier layer")
    if ((used in owner) && owner[used] != folder)
        refuse("only lib/" owner[used] " may include " used)
}

END { exit failed }
