any-words:
  apps:
  - metadata:
      annotations:
        cases: feature/jira_123_add_o_auth2_login feature/jira-123-add-o-auth2-login Feature/JIRA123AddOAuth2Login
        short: feature... feature/JIRA-123_addOAuth2Login
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a0
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: prod_eu_west1 prod-eu-west1 ProdEUWest1
        short: prodEUW... prodEUWest1
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: _ - --
        short: '- -'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a10
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: fix/-x_+_y fix/-x-+-y Fix/X+Y
        short: fix/-x+Y fix/-x+Y
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a11
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: http_server http-server Httpserver
        short: HTTPServer HTTPServer
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a2
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: http_2xx http-2xx Http2xx
        short: http2xx http2xx
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a3
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: bld4_floor_3rd bld4-floor-3rd Bld4Floor3rd
        short: Bld4Flo... Bld4Floor3rd
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a4
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: release/v1.2.3_rc.1 release/v1.2.3-rc.1 Release/v1.2.3Rc.1
        short: release... release/v1.2.3-rc.1
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a5
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: k_8s_prod_us_east k-8s-prod-us-east K8sProdUsEast
        short: k8s-pro... k8s-prod us_east
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a6
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: _my__app_ -my--app- _My-App_
        short: _my--app_ _my--app_
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a7
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: über_cluster über-cluster ÜberCluster
        short: ÜberCl... ÜberCluster
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a8
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        cases: a._b a._b A.B
        short: a._b a._b
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a9
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
bad-pattern:
  apps: []
  error: true
bad-version:
  apps: []
  error: true
brackets:
  apps: []
  error: true
by-zero:
  apps: []
  error: true
changed-parameters:
  apps:
  - metadata:
      annotations:
        x: 2 1 {"a":"\u003c\u0026\u003e","b":{"c":2,"d":["x"]},"empty":"","new":1}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        later: '1'
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
choices:
  apps:
  - metadata:
      annotations:
        default: d d 1 d 3 d
        others: 2 <no value> false true false true b false
        types: float64 slice invalid true true map[string]interface {} []interface {} true
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
dash-in-a-field:
  apps: []
  error: true
dicts:
  apps:
  - metadata:
      annotations:
        merge: map[a:<&> b:map[c:2 d:[x]] empty:x]
        overwrite: 'map[a: b:map[c:1 d:[]] empty: z:<nil>] map[a:<&> b:map[c:1 d:[x]] empty:]'
        parts: '[a b empty] [1] map[a:<&>] map[empty:] [<&> <&>] map[2: a:1]'
        read: 1 d <no value> [] true false
        set: map[1:1] [map[1:1]] 1
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
dig-into-text:
  apps: []
  error: true
else-alone:
  apps: []
  error: true
empty-action:
  apps: []
  error: true
encodings:
  apps:
  - metadata:
      annotations:
        base64: RmVhdHVyZS9NeV9CcmFuY2gtLTEuMg== a
        hashes: 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8 ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb 1f40fc92da241694 6422626
        json: '{"count":3,"large":12345678,"list":["b","a","","b",1],"map":{"a":"\u003c\u0026\u003e","b":{"c":1,"d":["x"]},"empty":""},"none":null,"small":0.00001,"text":"Feature/My_Branch--1.2"} {"a":"<&>","b":{"c":1,"d":["x"]},"empty":""} null'
        pretty: |-
          {
            "a": {
              "c": 1,
              "d": [
                "x"
              ]
            },
            "b": [],
            "c": {}
          }
        read: map[a:[1e+06]] <no value> map[a:[false 8]] map[] [a] 1
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
end-too-many:
  apps: []
  error: true
env:
  apps: []
  error: true
fail:
  apps: []
  error: true
field-of-null:
  apps: []
  error: true
field-of-text:
  apps: []
  error: true
float-against-int:
  apps: []
  error: true
float-as-int:
  apps: []
  error: true
index-too-far:
  apps: []
  error: true
language:
  apps:
  - metadata:
      annotations:
        branches: c 3
        define: <3><<no value>><&>
        escapes: Feature%2FMy_Branch--1.2a+b &lt;&amp;&gt; \u003C\u0026\u003E
        logic: <no value> z 3 false true true false
        loops: 0b1a 012 none
        missing: <no value> <no value> <no value> 1 [x] 1
        numbers: 3 1.2345678e+07 1e-05 12345678 1 1e+21 16 [1.2345678e+07]
        print: |-
          1 2a3 <nil> 1 a
          22 3 a 1
        printf: a-007-1.2345678e+07-"b"-    c|d    |ff 12345678 3.00 %!d(float64=3) %!s(<nil>) %!s(float64=3) map[a:<&> b:map[c:1 d:[x]] empty:]
        trimmed: ab c {{raw}}
        whole: '[b a  b 1] map[a:<&> b:map[c:1 d:[x]] empty:]'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
length-of-nothing:
  apps: []
  error: true
lists:
  apps:
  - metadata:
      annotations:
        built: '[b a  b 1 2] [2 b a  b 1] [b a  b 1 7] [1 b  a b] [1]'
        filtered: '[b a b 1] [b a  1] [a  1] true false false'
        parts: b 1 [a  b 1] [b a  b] <no value> [a] [b 1] [[b a] [ b] [1]]
        strings: b,a,,b,1  a [ 1 a b b] ["b","a","","b","1"]
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
missing-as-text:
  apps: []
  error: true
names:
  apps:
  - metadata:
      annotations:
        cases: FEATURE/MY_BRANCH--1.2 feature/my_branch--1.2 A B-C_d.E my-http-server-v2 first_name_a1 HttpServerV2
        normalize: feature-my-branch--1.2 n-.c-de 253
        slugify: feature-my-branch-1-2 feature-my feature-my-b fea feature-my feature-my-branch-1-2
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
no-version:
  apps: []
  error: true
not-a-function:
  apps: []
  error: true
number-as-text:
  apps: []
  error: true
numbers:
  apps:
  - metadata:
      annotations:
        casts: 12 8 0 -31 3 0 0 2 1 0 0 10 1.5
        steps: '[0 1 2] [0 -1] [] [1 4 7] []'
        sums: 6 2 -2 24 -3 -1 5 -1 1 2
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
other-style:
  apps: []
  error: true
out-of-scope:
  apps: []
  error: true
patterns:
  apps:
  - metadata:
      annotations:
        find: 1.2 [F M] [[ ]] a\.b-c
        match: true false false true true
        replace: My_Branch--1.2+Feature  $1eature$1y$1ranch$1 -a-b-
        split: '[Feature/My_Branch 1.2] [Feature My_Branch--1.2] [a b c] 3'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
range-over-text:
  apps: []
  error: true
slice-of-text:
  apps: []
  error: true
spelling:
  apps:
  - metadata:
      annotations:
        fields: a b c d e
        lines: |2

          a: 1
          b: [2]
        nested: def
        scopes: 0 4
        tight: '"A" a 01 -3 2 {'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
strict-default:
  apps: []
  error: true
strict-field-of-nothing:
  apps: []
  error: true
strict-index:
  apps:
  - metadata:
      annotations:
        x: <no value> <no value> d
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
text:
  apps:
  - metadata:
      annotations:
        change: |-
          Feature/My_Branch++1.2 .a.b. abab b  a
            b
           c
        cut: Fea 1.2 a a ea 1.2 Fe .2
        paths: b . / a/b . / ../a/c .gz  true
        quotes: '"a\"\né" "1.2345678e+07" ''a'' ''1'' a 1 [b a  b 1] <nil>'
        split: '[Feature My_Branch--1.2] [a b] My_Branch--1.2 map[_0:Feature/My_Branch _1:-1.2] 1'
        tests: true true false
        trim: a|a|ab|ab|ab
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
text-as-flag:
  apps: []
  error: true
to-yaml:
  apps:
  - metadata:
      annotations:
        scalars: |-
          a|null||-
            a
            b|[]
        value: |-
          blocks:
          - |-
            a
            b
          - |
            a

            b
          - |2-
             a
            b
          - |+
            a

          keys:
            _c: 1
            "1": 1
            B: 1
            a: 1
            a-b: 1
            a2: 1
            a10: 1
            "on": 1
          long: one two three four five six seven eight nine ten eleven twelve thirteen fourteen
            fifteen
          nested:
          - - 1
            - - 2
          - a:
            - 1
            b:
              c: 1
          - []
          - {}
          numbers:
          - 1
          - 1.5
          - 12345678
          - 1e-05
          - true
          quoted:
          - ""
          - "no"
          - "1"
          - "1.0"
          - "0644"
          - "null"
          - "2024-01-02"
          - "1:30"
          - "a\tb"
          - "a \nb"
          signs:
          - '- a'
          - -a
          - 'a: b'
          - a:b
          - 'a #b'
          - '*'
          - '{{x}}'
          - ' a'
          - it's
          - '''a'
          - '@'
          - =
          - é
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
too-few:
  apps: []
  error: true
unclosed:
  apps: []
  error: true
unknown-function:
  apps: []
  error: true
unknown-option:
  apps: []
  error: true
unknown-variable:
  apps: []
  error: true
url-of-ssh:
  apps: []
  error: true
urls:
  apps:
  - metadata:
      annotations:
        host: kubernetes.default.svc
        parts: '{"fragment":"","host":"kubernetes.default.svc","hostname":"kubernetes.default.svc","opaque":"","path":"","query":"","scheme":"https","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a0
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: 10.0.0.1
        parts: '{"fragment":"","host":"10.0.0.1:443","hostname":"10.0.0.1","opaque":"","path":"","query":"","scheme":"https","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: Git.Example.com
        parts: '{"fragment":"frag x","host":"Git.Example.com:8443","hostname":"Git.Example.com","opaque":"","path":"/org/my repo.git","query":"ref=main\u0026a=%20","scheme":"https","userinfo":"User:p%40ss"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a2
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: ''
        parts: '{"fragment":"","host":"","hostname":"","opaque":"org/repo.git","path":"","query":"","scheme":"github.com","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a3
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: ::1
        parts: '{"fragment":"","host":"[::1]:6443","hostname":"::1","opaque":"","path":"/api","query":"","scheme":"https","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a4
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: ''
        parts: '{"fragment":"","host":"","hostname":"","opaque":"","path":"ghcr.io/org/chart","query":"","scheme":"","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a5
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: ''
        parts: '{"fragment":"","host":"","hostname":"","opaque":"","path":"/srv/repo","query":"","scheme":"file","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a6
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: host
        parts: '{"fragment":"","host":"host","hostname":"host","opaque":"","path":"/p","query":"","scheme":"","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a7
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: h
        parts: '{"fragment":"","host":"h:","hostname":"h","opaque":"","path":"/","query":"","scheme":"https","userinfo":"a%40b:c"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a8
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        host: ''
        parts: '{"fragment":"","host":"","hostname":"","opaque":"","path":"","query":"","scheme":"","userinfo":""}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a9
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
version-parts:
  apps:
  - metadata:
      annotations:
        compared: -1 true true false
        parts: 1.2.3 1 2 3   v1.2.3
        used: 1.2.4 1.3.0 2.0.1 false true 3 "1.2.3" "1.2.3" 1.2.3 2
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a0
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        compared: 0 false false false
        parts: 1.28.0 1 28 0   1.28
        used: 1.28.1 1.29.0 2.0.1 true true 29 "1.28.0" "1.28.0" 1.28.0 28
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        compared: 1 false false false
        parts: 1.29.4-eks-036c24b 1 29 4 eks-036c24b  v1.29.4-eks-036c24b
        used: 1.29.4 1.30.0 2.0.1 true true 30 "1.29.4-eks-036c24b" "1.29.4-eks-036c24b" 1.29.4-eks-036c24b 29
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a2
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        compared: -1 true true false
        parts: 1.2.3+k3s1 1 2 3  k3s1 1.2.3+k3s1
        used: 1.2.4 1.3.0 2.0.1 false true 3 "1.2.3+k3s1" "1.2.3+k3s1" 1.2.3+k3s1 2
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a3
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
versions:
  apps:
  - metadata:
      annotations:
        order: 'true false true true false true true '
        prereleases: 'false true true false '
        ranges: 'false true true false true true true true true '
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
zero-field-of-nothing:
  apps: []
  error: true
