# cmake -DFILES=<list> -DSEED=<text> -DOUTPUT=<stem> -P HashSources.cmake
#
# Writes one hash of the contents of FILES, whatever their paths and order: to <stem>.txt, and as a
# string literal to <stem>.inc. Neither is touched if the hash is the same.
set(hashes "")
foreach(file IN LISTS FILES)
  file(SHA256 "${file}" hash)
  list(APPEND hashes ${hash})
endforeach()
list(SORT hashes)
string(SHA256 hash "${SEED};${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(CONFIGURE OUTPUT "${OUTPUT}.txt" CONTENT "${hash}\n")
file(CONFIGURE OUTPUT "${OUTPUT}.inc" CONTENT "\"${hash}\"\n")
