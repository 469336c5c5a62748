# Checks that a folder of lib includes only itself and earlier layers, that each library stays in its folder, and that
# the kinds of forecaster stay behind their table.

BEGIN {
    count = split("base stream,table study metrics report plot page network cpu,cuda device history multistate,regression forecaster ensemble model forecast,train explain clean,prepare,sim update cli", layers, " ")
    for (rank = 1; rank <= count; rank++)
        for (i = split(layers[rank], folders, ","); i > 0; i--)
            layer[folders[i]] = rank
    owner["utf8proc.h"] = "base"
    owner["csv.h"] = owner["zlib.h"] = owner["iconv.h"] = "table"
    owner["linear.h"] = "forecaster"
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

/[=!]= METHOD_|case METHOD_|kind == &/ && folder != "network" && folder != "forecaster" {
    refuse("only lib/network and lib/forecaster may ask which kind of forecaster this is")
}

END { exit failed }
