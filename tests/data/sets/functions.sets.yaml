.spec: &spec
  project: default
  destination: {name: in-cluster}

.one: &one
  list:
    elements:
      - text: Feature/My_Branch--1.2
        count: 3
        large: 12345678
        small: 0.00001
        none: null
        list: [b, a, "", b, 1]
        map: {b: {c: 1, d: [x]}, a: "<&>", empty: ""}

language:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        missing: '{{.absent}} {{.absent.deeper}} {{.none}} {{$.map.b.c}} {{(.map).b.d}} {{(index .map "b").c}}'
        numbers: '{{.count}} {{.large}} {{.small}} {{int .large}} {{1.0}} {{1e21}} {{0x10}} {{list .large}}'
        whole: '{{.list}} {{.map}}'
        branches: '{{if .none}}a{{else if .map.empty}}b{{else}}c{{end}} {{with .absent}}a{{else with .count}}{{.}}{{end}}'
        loops: '{{range $i, $x := .list}}{{if not $x}}{{continue}}{{else if eq $i 3}}{{break}}{{end}}{{$i}}{{$x}}{{end}} {{range 3}}{{.}}{{end}} {{range .absent}}{{else}}none{{end}}'
        define: '{{define "x"}}<{{.}}>{{end}}{{template "x" .count}}{{template "x"}}{{block "z" .map}}{{.a}}{{end}}'
        trimmed: 'a  {{- /* comment */ -}}  b {{- " " -}} c {{`{{raw}}`}}'
        logic: '{{and .count .absent}} {{or .absent .none "z"}} {{or .count (fail "no")}} {{eq .absent "a"}} {{eq .count 1.0 3.0}} {{lt "a" "b"}} {{ne .none nil}}'
        print: '{{print 1 2 "a" 3 .absent}} {{println 1 "a"}}{{len .text}} {{len .map}} {{index .list 1}} {{index . "map" "b" "c"}}'
        printf: '{{printf "%s-%03d-%v-%q-%5s|%-5s|%x" "a" 7 .large "b" "c" "d" 255}} {{printf "%.0f %.2f %d" .large .count .count}} {{printf "%s %s %v" .absent .count .map}}'
        escapes: '{{urlquery .text "a b"}} {{html .map.a}} {{js .map.a}}'
    spec: *spec

names:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        normalize: '{{normalize .text}} {{normalize "-Ünï.côde_."}} {{repeat 300 "a" | normalize | len}}'
        slugify: '{{slugify .text}} {{.text | slugify 12}} {{.text | slugify 12 false}} {{slugify 3 .text}} {{slugify 11 false .text}} {{slugify 0 .text}}'
        cases: '{{upper .text}} {{lower .text}} {{title "a b-c_d.e"}} {{kebabcase "myHTTPServer v2"}} {{snakecase "FirstName-a1"}} {{camelcase "http_server-v2"}}'
    spec: *spec

text:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        trim: '{{trim " a "}}|{{trimAll "-_" "_-a-_"}}|{{trimPrefix "a" "aab"}}|{{trimSuffix "b" "abb"}}|{{nospace " a b"}}'
        tests: '{{contains "My" .text}} {{hasPrefix "F" .text}} {{hasSuffix "F" .text}}'
        cut: '{{trunc 3 .text}} {{trunc -3 .text}} {{trunc 99 "a"}} {{trunc -9 "a"}} {{substr 1 3 .text}} {{substr 19 99 .text}} {{substr -1 2 .text}} {{substr 20 -1 .text}}'
        change: '{{replace "-" "+" .text}} {{replace "" "." "ab"}} {{repeat 2 "ab"}} {{plural "a" "b" 2}}{{indent 2 "a\nb"}}{{nindent 1 "c"}}'
        quotes: '{{quote "a\"\né" .absent .large}} {{squote "a" 1}} {{cat "a" .none 1}} {{toString .list}} {{toString .absent}}'
        split: '{{splitList "/" .text}} {{splitList "" "ab"}} {{(split "/" .text)._1}} {{splitn "-" 2 .text}} {{splitList "," "" | len}}'
        paths: '{{base "a/b/"}} {{base ""}} {{base "/"}} {{dir "a/b/c"}} {{dir "a"}} {{dir "/a"}} {{clean "../a/./b/..//c"}} {{ext "a.b/c.tar.gz"}} {{ext "a.b/c"}} {{isAbs "/a"}}'
    spec: *spec

choices:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        default: '{{default "d" .absent}} {{.map.empty | default "d"}} {{default 1 0}} {{default "d" false}} {{default "d" .count}} {{default "d"}}'
        others: '{{coalesce .none "" 2}} {{coalesce}} {{empty .map}} {{empty list}} {{all 1 ""}} {{any 1 ""}} {{ternary "a" "b" false}} {{deepEqual .count 3}}'
        types: '{{kindOf .count}} {{kindOf .list}} {{kindOf .absent}} {{kindIs "map" .map}} {{kindIs "string" .text}} {{typeOf .map}} {{typeOf .list}} {{typeIs "bool" true}}'
    spec: *spec

numbers:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        casts: '{{int "12"}} {{int "010"}} {{int "08"}} {{int "-0x1f"}} {{int "3.0"}} {{int "3.5"}} {{int "a"}} {{int 2.9}} {{int true}} {{int .absent}} {{int64 "0"}} {{atoi "010"}} {{float64 "1.5"}}'
        sums: '{{add .count "2" 1}} {{add1 1}} {{sub 1 3}} {{mul 2 3 4}} {{div -7 2}} {{mod -7 2}} {{max 1 "5"}} {{min 1 -1}} {{floor 1.5}} {{ceil "1.5"}}'
        steps: '{{until 3}} {{until -2}} {{until 0}} {{untilStep 1 8 3}} {{untilStep 1 8 0}}'
    spec: *spec

lists:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        parts: '{{first .list}} {{last .list}} {{rest .list}} {{initial .list}} {{first list}} {{slice .list 1 2}} {{slice .list 3}} {{chunk 2 .list}}'
        built: '{{append .list 2}} {{prepend .list 2}} {{concat .list (list 7)}} {{reverse .list}} {{mustAppend list 1}}'
        filtered: '{{compact .list}} {{uniq .list}} {{without .list "b" 1}} {{has "a" .list}} {{has 1 .list}} {{has 1 .absent}}'
        strings: '{{join "," .list}} {{join "," .absent}} {{join "," "a"}} {{sortAlpha .list}} {{toStrings .list | toJson}}'
    spec: *spec

dicts:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        read: '{{dig "b" "c" 0 .map}} {{dig "b" "x" "d" .map}} {{dig "none" "d" .}} [{{get .map "x"}}] {{hasKey . "none"}} {{hasKey .absent "a"}}'
        parts: '{{keys .map | sortAlpha}} {{values (dict "a" 1)}} {{pick .map "a" "x"}} {{omit .map "a" "b"}} {{pluck "a" .map dict .map}} {{dict "a" 1 2}}'
        merge: '{{merge (dict "a" 0 "b" (dict "c" 2) "empty" "x") (deepCopy .map) (dict "z" .none)}}'
        overwrite: '{{mergeOverwrite (deepCopy .map) (dict "a" "" "b" (dict "d" list) "z" .none)}} {{.map}}'
        set: '{{$d := dict}}{{$same := $d}}{{$outer := list $d}}{{range $i, $x := until 2}}{{$_ := set $d (toString $i) $x}}{{end}}{{$_ := unset $same "0"}}{{$d}} {{$outer}} {{if $same}}{{len $same}}{{end}}'
    spec: *spec

changed-parameters:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        x: '{{$_ := set .map.b "c" 2}}{{$_ := merge .map (dict "new" 1)}}{{$_ := set . "top" 1}}{{.map.b.c}} {{.map.new}} {{toJson .map}}'
    spec: *spec
  templatePatch: 'metadata: {labels: {later: "{{.top}}"}}'

patterns:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        match: '{{regexMatch "^F\\w+/" .text}} {{regexMatch "(" "a"}} {{regexMatch "^\\w$" "é"}} {{mustRegexMatch "(?i)^f" .text}} {{regexMatch "a{b}" "a{b}"}}'
        find: '{{regexFind "[\\d.]+" .text}} {{regexFindAll "[[:upper:]]" .text 2}} {{regexFindAll "[][]" "a[0]" -1}} {{regexQuoteMeta "a.b-c"}}'
        replace: '{{regexReplaceAll "(\\w+)/(.*)" .text "${2}+$1 $1x"}} {{regexReplaceAllLiteral "[^a-z]+" .text "$1"}} {{regexReplaceAll "x*" "ab" "-"}}'
        split: '{{regexSplit "-+" .text -1}} {{regexSplit "[/_]" .text 2}} {{regexSplit "" "abc" -1}} {{regexSplit "a" "aba" -1 | len}}'
    spec: *spec

versions:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        order: '{{range list ">=1.25" ">1.25" "<=1.25" "1.25" "!=1.25" "<1.25.4" "=1.25.3"}}{{semverCompare . "v1.25.3"}} {{end}}'
        ranges: '{{range list "~1.24" "~1" "^1.2" "^0.1" "1.x" "*" ">= 1.2, < 2" ">2 || <1.26" "1.2 - 1.25"}}{{semverCompare . "1.25.3"}} {{end}}'
        prereleases: '{{range list ">=1.25" ">=1.25-0" ">=1.25.0-0 <1.30" "<1.25.3-0"}}{{semverCompare . "v1.25.3-eks-1"}} {{end}}'
    spec: *spec

encodings:
  goTemplate: true
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        json: '{{toJson .}} {{toRawJson .map}} {{toJson .absent}}'
        pretty: '{{toPrettyJson (dict "a" .map.b "b" list "c" dict)}}'
        read: '{{fromJson "{\"a\": [1e6]}"}} {{fromJson "{"}} {{fromYaml "a: [no, 010]"}} {{fromYaml ""}} {{fromYamlArray "- a"}} {{(mustFromJson "{\"a\": 1}").a}}'
        base64: '{{b64enc .text}} {{b64dec "YQ=="}}'
        hashes: '{{sha1sum "a"}} {{sha256sum "a"}} {{sha512sum "a" | trunc 16}} {{adler32sum "a"}}'
    spec: *spec

to-yaml:
  goTemplate: true
  generators:
    - list:
        elements:
          - value:
              quoted: ["", "no", "1", "1.0", "0644", "null", "2024-01-02", "1:30", "a\tb", "a \nb"]
              signs: ["- a", "-a", "a: b", "a:b", "a #b", "*", "{{x}}", " a", "it's", "'a", "@", "=", "é"]
              numbers: [1, 1.5, 12345678, 0.00001, true]
              keys: {a10: 1, a2: 1, B: 1, _c: 1, "1": 1, "on": 1, a-b: 1, a: 1}
              nested: [[1, [2]], {a: [1], b: {c: 1}}, [], {}]
              blocks: ["a\nb", "a\n\nb\n", " a\nb", "a\n\n"]
              long: one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  template:
    metadata:
      name: 'a'
      annotations:
        value: '{{toYaml .value}}'
        scalars: '{{toYaml "a"}}|{{toYaml .absent}}|{{toYaml "a\nb"}}|{{toYaml list}}'
    spec: *spec

strict-index:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        x: '{{index . "absent"}} {{.none}} {{dig "absent" "d" .}}'
    spec: *spec

strict-default:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        x: '{{default "d" .absent}}'
    spec: *spec

strict-field-of-nothing:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        x: '{{(index . "absent").x}}'
    spec: *spec

zero-field-of-nothing:
  goTemplate: true
  goTemplateOptions: [missingkey=zero]
  generators: [*one]
  template:
    metadata:
      name: 'a'
      annotations:
        x: '{{.absent.x}}'
    spec: *spec

unknown-option:
  goTemplate: true
  goTemplateOptions: [strict]
  generators: [*one]
  template: {metadata: {name: 'a'}, spec: *spec}

unknown-function:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{if false}}{{tpl "a" .}}{{end}}'}}, spec: *spec}

env:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{env "HOME"}}'}}, spec: *spec}

unclosed:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{if .text}}'}}, spec: *spec}

unknown-variable:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{if false}}{{$x}}{{end}}'}}, spec: *spec}

field-of-null:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{.none.x}}'}}, spec: *spec}

field-of-text:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{.text.x}}'}}, spec: *spec}

missing-as-text:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{upper .absent}}'}}, spec: *spec}

number-as-text:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{upper .count}}'}}, spec: *spec}

float-as-int:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{trunc .count .text}}'}}, spec: *spec}

float-against-int:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{eq .count 3}}'}}, spec: *spec}

text-as-flag:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{ternary 1 2 .text}}'}}, spec: *spec}

slice-of-text:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{slice .text 1}}'}}, spec: *spec}

index-too-far:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{index .list 9}}'}}, spec: *spec}

too-few:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{replace "a" "b"}}'}}, spec: *spec}

by-zero:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{div 1 0}}'}}, spec: *spec}

fail:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{fail "no"}}'}}, spec: *spec}

dig-into-text:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{dig "text" "x" "" .}}'}}, spec: *spec}

bad-pattern:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{regexFind "(" "a"}}'}}, spec: *spec}

bad-version:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{semverCompare ">1" "new"}}'}}, spec: *spec}

length-of-nothing:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{len .absent}}'}}, spec: *spec}

range-over-text:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{range .text}}{{end}}'}}, spec: *spec}

spelling:
  goTemplate: true
  generators: [{list: {elements: [{end: a, template: b, nil: c, _x1: d, größe: e, list: [1, 2]}]}}]
  template:
    metadata:
      name: a
      annotations:
        fields: '{{.end}} {{.template}} {{$.nil}} {{._x1}} {{.größe}}'
        tight: '{{.end|quote|upper}} {{if(eq 1 1)}}a{{end}} {{range $i,$x:=.list}}{{$i}}{{end}} {{-3}} {{(.list)|len}} {'
        scopes: '{{$x := 1}}{{if true}}{{$x := 2}}{{end}}{{range .list}}{{$x = add $x .}}{{end}}{{with $z := 0}}{{else}}{{$z}}{{end}} {{$x}}'
        nested: '{{if false}}{{if true}}a{{end}}{{else if false}}b{{else}}{{if false}}c{{else if true}}d{{end}}e{{end}}f'
        lines: |
          {{- $d := dict
                "a" 1
                "b" (list
                  2) }}
          {{- /* one
          two */}}
          {{- range $k, $v := $d }}
          {{ $k }}: {{ $v -}}
          {{- else -}} none {{- end }}
    spec: *spec

dash-in-a-field:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{.my-field}}'}}, spec: *spec}

other-style:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{text}}'}}, spec: *spec}

brackets:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{.list[0]}}'}}, spec: *spec}

end-too-many:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: 'a{{end}}b'}}, spec: *spec}

else-alone:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: 'a{{else}}b'}}, spec: *spec}

empty-action:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{}}'}}, spec: *spec}

out-of-scope:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{if true}}{{$x := 1}}{{end}}{{$x}}'}}, spec: *spec}

not-a-function:
  goTemplate: true
  generators: [*one]
  template: {metadata: {name: a, annotations: {x: '{{.text .count}}'}}, spec: *spec}

any-words:
  goTemplate: true
  generators:
    - list:
        elements:
          - {id: a0, text: "feature/JIRA-123_addOAuth2Login"}
          - {id: a1, text: "prodEUWest1"}
          - {id: a2, text: "HTTPServer"}
          - {id: a3, text: "http2xx"}
          - {id: a4, text: "Bld4Floor3rd"}
          - {id: a5, text: "release/v1.2.3-rc.1"}
          - {id: a6, text: "k8s-prod us_east"}
          - {id: a7, text: "_my--app_"}
          - {id: a8, text: "ÜberCluster"}
          - {id: a9, text: "a._b"}
          - {id: a10, text: "-"}
          - {id: a11, text: "fix/-x+Y"}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        cases: '{{snakecase .text}} {{kebabcase .text}} {{camelcase .text}}'
        short: '{{abbrev 10 .text}} {{abbrev 3 .text}}'
    spec: *spec

urls:
  goTemplate: true
  generators:
    - list:
        elements:
          - {id: a0, text: "https://kubernetes.default.svc"}
          - {id: a1, text: "https://10.0.0.1:443"}
          - {id: a2, text: "HTTPS://User:p%40ss@Git.Example.com:8443/org/my%20repo.git?ref=main&a=%20#frag%20x"}
          - {id: a3, text: "github.com:org/repo.git"}
          - {id: a4, text: "https://[::1]:6443/api"}
          - {id: a5, text: "ghcr.io/org/chart"}
          - {id: a6, text: "file:///srv/repo"}
          - {id: a7, text: "//host/p"}
          - {id: a8, text: "https://a@b:c@h:/"}
          - {id: a9, text: ""}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        parts: '{{urlParse .text | toJson}}'
        host: '{{(urlParse .text).hostname}}'
    spec: *spec

url-of-ssh:
  goTemplate: true
  generators:
    - list:
        elements:
          - {id: a0, text: "git@github.com:org/repo.git"}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        parts: '{{urlParse .text}}'
    spec: *spec

version-parts:
  goTemplate: true
  generators:
    - list:
        elements:
          - {id: a0, text: "v1.2.3"}
          - {id: a1, text: "1.28"}
          - {id: a2, text: "v1.29.4-eks-036c24b"}
          - {id: a3, text: "1.2.3+k3s1"}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        parts: '{{$v := semver .text}}{{$v}} {{$v.Major}} {{$v.Minor}} {{$v.Patch}} {{$v.Prerelease}} {{$v.Metadata}} {{$v.Original}}'
        compared: '{{$v := semver .text}}{{$v.Compare (semver "1.28.0")}} {{semver "1.10" | (semver .text).LessThan}} {{$v.Equal (semver "1.2.3")}} {{$v.GreaterThanEqual (semver "1.29.4")}}'
        used: '{{$v := semver .text}}{{$v.IncPatch}} {{$v.IncMinor}} {{$v.IncMajor.IncPatch}} {{gt $v.Minor 2}} {{eq $v.Major 1}} {{add $v.Minor 1}} {{quote $v}} {{toJson $v}} {{printf "%s %d" $v $v.Minor}}'
    spec: *spec

no-version:
  goTemplate: true
  generators:
    - list:
        elements:
          - {id: a0, text: "latest"}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        parts: '{{semver .text}}'
    spec: *spec
