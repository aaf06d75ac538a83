# Whose work each published data set is. The notes and the methods paragraphs both read this.
#
# The key is the data set's class.
#   name:    what a sentence calls it
#   paper:   its key in data/references.yaml
#   judges:  the people whose judgements it holds
#   things:  what they rated, if it is a set of ratings
#   source:  where its makers, or we, took it from
#   licence: the terms of its use

# Concept spaces
Colour:
  paper: patel2022mapping
  source: Wikipedia
Xkcd:
  name: the xkcd colour survey
Cities:
  name: the IANA time zone database
Places:
  paper: gurnee2023space
  source: DBpedia
  licence: CC BY-SA
Norms:
  name: the Glasgow Norms
  paper: scott2019glasgow
  judges: raters
  things: words
  licence: CC BY  # Of the article. The file states none.
Objects:
  name: THINGSplus
  paper: stoinski2024things
  judges: raters
  things: objects
  source: THINGS
  licence: CC0
ObjectColours:
  name: CoDa
  paper: paik2021octopus
  judges: raters
  licence: Apache 2.0
Sensorimotor:
  name: the Lancaster Sensorimotor Norms
  paper: lynott2020lancaster
  judges: raters
  things: concepts
  source: NoRaRe
  licence: CC BY-NC 4.0

# The data of the thesis's studies
LoganSadler:
  paper: logan1996spatial
  judges: informants
Gutierrez:
  paper: gutierrez2016metaphor
  judges: annotators
VisualGenome:
  name: Visual Genome
  paper: krishna2017genome
Vrd:
  name: the Visual Relationship Detection data set
  paper: lu2016vrd
Flickr:
  name: Flickr30k Entities
  paper: plummer2015flickr
Coco:
  name: COCO
  paper: lin2014coco
