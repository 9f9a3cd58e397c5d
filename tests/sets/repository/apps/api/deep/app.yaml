name: deep
