site_name: grounding
site_description: Is what people measure encoded, expressed and used in a language model?

# A broken link or anchor, or a page that is missing from `nav`, fails the build.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

use_directory_urls: false  # The pages then also open straight from the folder.

# Web fonts and a `repo_url` would each make the reader's browser call another host.
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # As GitHub's.

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - index.md
  - Guide:
      - guide/tutorial.md
      - guide/score-a-model.md
      - guide/your-own-ratings.md
      - guide/compare-models.md
      - guide/reproduce-the-paper.md
      - guide/clusters-and-apis.md
      - guide/extend.md
  - Reference:
      - reference/glossary.md
      - Settings and inputs:
          - reference/settings.md
          - reference/models.md
          - reference/apis.md
          - reference/domains.md
          - reference/tables.md
          - reference/data.md
          - reference/scaling.md
      - Methods:
          - reference/scorecard.md
          - reference/verdicts.md
          - reference/geometry.md
          - reference/probes.md
          - reference/ratings.md
          - reference/steering.md
          - reference/statistics.md
          - reference/protocol.md
          - reference/pair-accuracy.md
      - The thesis's studies:
          - reference/thesis/index.md
          - reference/thesis/compose.md
          - reference/thesis/metaphor.md
          - reference/thesis/bias.md
          - reference/thesis/pvectors.md
          - reference/thesis/attention.md
          - reference/thesis/describe.md
      - Output and code:
          - reference/report.md
          - reference/python.md
          - reference/api.md
          - reference/architecture.md
  - Results:
      - results/scorecard.md
      - results/geometry.md
      - results/mapping.md
      - results/thesis.md
      - results/calibration.md
      - results/speed.md
