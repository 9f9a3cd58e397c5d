health-checked: [argoproj.io/Application]
