# Adds this folder to Andesite's superbuild, when ANDESITE_EXTERNAL names it.
andesite_add_subproject(softmax DEPENDS primitives LICENSE MIT)
