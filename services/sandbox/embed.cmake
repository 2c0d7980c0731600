# Writes the source OUTPUT, which has the files TRANSFORM and VALIDATE as the constants of scripts.h.
file(READ ${TRANSFORM} transform)
file(READ ${VALIDATE} validate)
file(WRITE ${OUTPUT} "#include \"services/sandbox/scripts.h\"
const char* const postern::sandbox::kTransformScript = R\"script(${transform})script\";
const char* const postern::sandbox::kValidateScript = R\"script(${validate})script\";
")
