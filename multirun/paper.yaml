title: Every table and figure of the paper
includes:
  - table1
  - table2
  - table3
  - table4
  - table5
  - table6
  - table7
  - table8
  - table9
  - table10
  - table11
  - table12
  - table13
  - table14
  - figure2
  - figure6
  - zero_shot
  - markers
