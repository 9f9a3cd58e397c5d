// What takes the place of the library's own `std` functions. `like_go.rs` has the native ones.
{
  local native(name) = std.native('<like go>' + name),
  local elements(arr) = if std.isString(arr) then std.stringChars(arr) else arr,

  // Go's `%f` adds a half and cuts off, where the library rounds the exact value to even.
  local roundForFormat(x, precision) =
    local scale = std.pow(10, precision);
    local digits = std.floor(std.abs(x) * scale + 0.5);
    if !std.isNumber(x) || precision > 15 || std.abs(x) * scale > 1e15 || digits == 0 then x
    else std.sign(x) * digits / scale,

  base64(input):: std.base64(if std.isString(input) then std.encodeUTF8(input) else input),
  base64Decode(str):: std.decodeUTF8(std.base64DecodeBytes(str)),
  foldl(func, arr, init):: std.foldl(func, elements(arr), init),
  foldr(func, arr, init):: std.foldr(func, elements(arr), init),
  id(x):: x,
  isEven(x):: std.floor(std.abs(x)) % 2 == 0,
  isOdd(x):: !self.isEven(x),
  mod(a, b):: if std.isString(a) then self.format(a, b) else std.mod(a, b),
  parseJson(str):: std.parseJson(native('withoutDuplicateKeys')(str)),
  parseYaml(str):: std.parseJson(native('parseYaml')(str)),
  uniq(arr, keyF=self.id):: std.uniq(elements(arr), keyF),

  // The library calls these functions without checking their parameters, and so without defaults.
  local unary(func) = if std.isFunction(func) then function(x) func(x) else func,
  local binary(func) = if std.isFunction(func) then function(x, y) func(x, y) else func,
  filter(func, arr):: std.filter(unary(func), arr),
  filterMap(filter_func, map_func, arr):: std.filterMap(filter_func, unary(map_func), arr),
  makeArray(sz, func):: std.makeArray(sz, unary(func)),
  map(func, arr):: std.map(unary(func), arr),
  mapWithIndex(func, arr):: std.mapWithIndex(binary(func), arr),
  mapWithKey(func, obj):: std.mapWithKey(binary(func), obj),
  flatMap(func, arr):: std.flatMap(unary(func), arr),

  format(str, vals)::
    local precisions = native('floatPrecisions')(str);
    local rounded(key, x) = if key in precisions then roundForFormat(x, precisions[key]) else x;
    std.format(
      str,
      if !std.isString(str) || precisions == {} then vals
      else if std.isArray(vals) then std.mapWithIndex(function(i, x) rounded('' + i, x), vals)
      else if std.isObject(vals) then
        { [key]: rounded('(' + key, vals[key]) for key in std.objectFieldsAll(vals) }
      else rounded('0', vals)
    ),

  manifestYamlDoc(value, indent_array_in_object=false, quote_keys=true)::
    if quote_keys then std.manifestYamlDoc(value, indent_array_in_object)
    else native('manifestYaml')(value, indent_array_in_object),

  manifestYamlStream(value, indent_array_in_object=false, c_document_end=true, quote_keys=true)::
    local manifest(item) = self.manifestYamlDoc(item, indent_array_in_object, quote_keys);
    local documents = [manifest(item) for item in value];
    '---\n' + std.join('\n---\n', documents) + (if c_document_end then '\n...\n' else '\n'),

  parseInt(str)::
    local hasPlus = std.startsWith(str, '+') && !std.startsWith(str, '+-');
    std.parseInt(if hasPlus then str[1:] else str),

  round(x)::
    local below = std.floor(std.abs(x));
    local size = if std.abs(x) - below < 0.5 then below else below + 1;
    if x == 0 then x else if x < 0 then -size else size,
}
