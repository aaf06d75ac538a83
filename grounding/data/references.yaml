# The works that a methods paragraph can cite. `kind` and the other keys are BibTeX's.
# A field that could not be checked against a source is left out.
allal2025smollm2:
  kind: article
  author: Ben Allal, Loubna and Lozhkov, Anton and Bakouch, Elie and others
  title: "{SmolLM2}: When Smol Goes Big -- Data-Centric Training of a Small Language Model"
  journal: arXiv preprint arXiv:2502.02737
  year: 2025
biderman2023pythia:
  kind: inproceedings
  author: Biderman, Stella and Schoelkopf, Hailey and Anthony, Quentin Gregory and others
  title: "{Pythia}: A Suite for Analyzing Large Language Models Across Training and Scaling"
  booktitle: International Conference on Machine Learning
  year: 2023
carion2020detr:
  kind: article
  author: Carion, Nicolas and Massa, Francisco and Synnaeve, Gabriel and Usunier, Nicolas and Kirillov, Alexander and Zagoruyko, Sergey
  title: End-to-End Object Detection with Transformers
  journal: arXiv preprint arXiv:2005.12872
  year: 2020
devlin2018bert:
  kind: article
  author: Devlin, Jacob and Chang, Ming-Wei and Lee, Kenton and Toutanova, Kristina
  title: "{BERT}: Pre-training of Deep Bidirectional Transformers for Language Understanding"
  journal: arXiv preprint arXiv:1810.04805
  year: 2018
ghanimifard2020pond:
  kind: phdthesis
  author: Ghanimifard, Mehdi
  title: Why the pond is not outside the frog? {G}rounding in contextual representations by neural language models
  school: University of Gothenburg
  year: 2020
  url: http://hdl.handle.net/2077/64095
gurnee2023space:
  kind: article
  author: Gurnee, Wes and Tegmark, Max
  title: Language Models Represent Space and Time
  journal: arXiv preprint arXiv:2310.02207
  year: 2023
gutierrez2016metaphor:
  kind: inproceedings
  author: Gutiérrez, E. Dario and Shutova, Ekaterina and Marghetis, Tyler and Bergen, Benjamin
  title: Literal and Metaphorical Senses in Compositional Distributional Semantic Models
  booktitle: "Proceedings of the 54th Annual Meeting of the Association for Computational Linguistics (Volume 1: Long Papers)"
  year: 2016
he2016resnet:
  kind: inproceedings
  author: He, Kaiming and Zhang, Xiangyu and Ren, Shaoqing and Sun, Jian
  title: Deep Residual Learning for Image Recognition
  booktitle: Proceedings of the IEEE Conference on Computer Vision and Pattern Recognition
  pages: 770--778
  year: 2016
hochreiter1997lstm:
  kind: article
  author: Hochreiter, Sepp and Schmidhuber, Jürgen
  title: Long Short-Term Memory
  journal: Neural Computation
  volume: 9
  number: 8
  pages: 1735--1780
  year: 1997
holtzman2019nucleus:
  kind: article
  author: Holtzman, Ari and Buys, Jan and Du, Li and Forbes, Maxwell and Choi, Yejin
  title: The Curious Case of Neural Text Degeneration
  journal: arXiv preprint arXiv:1904.09751
  year: 2019
huh2024platonic:
  kind: inproceedings
  author: Huh, Minyoung and Cheung, Brian and Wang, Tongzhou and Isola, Phillip
  title: The {P}latonic Representation Hypothesis
  booktitle: International Conference on Machine Learning
  year: 2024
kingma2014adam:
  kind: article
  author: Kingma, Diederik P. and Ba, Jimmy
  title: "{Adam}: A Method for Stochastic Optimization"
  journal: arXiv preprint arXiv:1412.6980
  year: 2014
kriegeskorte2008rsa:
  kind: article
  author: Kriegeskorte, Nikolaus and Mur, Marieke and Bandettini, Peter
  title: Representational Similarity Analysis -- Connecting the Branches of Systems Neuroscience
  journal: Frontiers in Systems Neuroscience
  volume: 2
  pages: 4
  year: 2008
krishna2017genome:
  kind: article
  author: Krishna, Ranjay and Zhu, Yuke and Groth, Oliver and Johnson, Justin and Hata, Kenji and Kravitz, Joshua and Chen, Stephanie and Kalantidis, Yannis and Li, Li-Jia and Shamma, David A. and Bernstein, Michael S. and Fei-Fei, Li
  title: "{Visual Genome}: Connecting Language and Vision Using Crowdsourced Dense Image Annotations"
  journal: International Journal of Computer Vision
  volume: 123
  number: 1
  pages: 32--73
  year: 2017
lin2014coco:
  kind: inproceedings
  author: Lin, Tsung-Yi and Maire, Michael and Belongie, Serge and Hays, James and Perona, Pietro and Ramanan, Deva and Dollár, Piotr and Zitnick, C. Lawrence
  title: "{Microsoft COCO}: Common Objects in Context"
  booktitle: European Conference on Computer Vision
  pages: 740--755
  year: 2014
logan1996spatial:
  kind: incollection
  author: Logan, Gordon D. and Sadler, Daniel D.
  title: A Computational Analysis of the Apprehension of Spatial Relations
  booktitle: Language and Space
  editor: Bloom, P. and Peterson, M. A. and Nadel, L. and Garrett, M. F.
  publisher: MIT Press
  year: 1996
lu2016vrd:
  kind: inproceedings
  author: Lu, Cewu and Krishna, Ranjay and Bernstein, Michael and Fei-Fei, Li
  title: Visual Relationship Detection with Language Priors
  booktitle: European Conference on Computer Vision
  year: 2016
lu2017sentinel:
  kind: inproceedings
  author: Lu, Jiasen and Xiong, Caiming and Parikh, Devi and Socher, Richard
  title: "Knowing When to Look: Adaptive Attention via a Visual Sentinel for Image Captioning"
  booktitle: CVPR
  year: 2017
lynott2020lancaster:
  kind: article
  author: Lynott, Dermot and Connell, Louise and Brysbaert, Marc and Brand, James and Carney, James
  title: "The {Lancaster Sensorimotor Norms}: Multidimensional Measures of Perceptual and Action Strength for 40,000 {English} Words"
  journal: Behavior Research Methods
  volume: 52
  number: 3
  pages: 1271--1291
  year: 2020
  doi: 10.3758/s13428-019-01316-z
paik2021octopus:
  kind: article
  author: Paik, Cory and Aroca-Ouellette, Stéphane and Roncone, Alessandro and Kann, Katharina
  title: "The World of an Octopus: How Reporting Bias Influences a Language Model's Perception of Color"
  journal: arXiv preprint arXiv:2110.08182
  year: 2021
papineni2002bleu:
  kind: inproceedings
  author: Papineni, Kishore and Roukos, Salim and Ward, Todd and Zhu, Wei-Jing
  title: "{BLEU}: a Method for Automatic Evaluation of Machine Translation"
  booktitle: Proceedings of the 40th Annual Meeting of the Association for Computational Linguistics
  pages: 311--318
  year: 2002
patel2022mapping:
  kind: inproceedings
  author: Patel, Roma and Pavlick, Ellie
  title: Mapping Language Models to Grounded Conceptual Spaces
  booktitle: International Conference on Learning Representations
  year: 2022
  url: https://openreview.net/forum?id=gJcEM8sxHK
plummer2015flickr:
  kind: inproceedings
  author: Plummer, Bryan A. and Wang, Liwei and Cervantes, Chris M. and Caicedo, Juan C. and Hockenmaier, Julia and Lazebnik, Svetlana
  title: "{Flickr30k Entities}: Collecting Region-to-Phrase Correspondences for Richer Image-to-Sentence Models"
  booktitle: Proceedings of the IEEE International Conference on Computer Vision
  year: 2015
post2018sacrebleu:
  kind: inproceedings
  author: Post, Matt
  title: A Call for Clarity in Reporting {BLEU} Scores
  booktitle: "Proceedings of the Third Conference on Machine Translation: Research Papers"
  pages: 186--191
  year: 2018
radford2019gpt2:
  kind: article
  author: Radford, Alec and Wu, Jeffrey and Child, Rewon and Luan, David and Amodei, Dario and Sutskever, Ilya
  title: Language Models are Unsupervised Multitask Learners
  journal: OpenAI blog
  year: 2019
scott2019glasgow:
  kind: article
  author: Scott, G. G. and Keitel, A. and Becirspahic, M. and Yao, B. and Sereno, S. C.
  title: "The {Glasgow Norms}: Ratings of 5,500 Words on Nine Scales"
  journal: Behavior Research Methods
  volume: 51
  number: 3
  pages: 1258--1270
  year: 2019
  doi: 10.3758/s13428-018-1099-3
stoinski2024things:
  kind: article
  author: Stoinski, Laura M. and Perkuhn, Jonas and Hebart, Martin N.
  title: "{THINGSplus}: New Norms and Metadata for the {THINGS} Database of 1854 Object Concepts and 26,107 Natural Object Images"
  journal: Behavior Research Methods
  volume: 56
  number: 3
  pages: 1583--1603
  year: 2024
  doi: 10.3758/s13428-023-02110-8
wilson1927interval:
  kind: article
  author: Wilson, Edwin B.
  title: Probable Inference, the Law of Succession, and Statistical Inference
  journal: Journal of the American Statistical Association
  volume: 22
  number: 158
  pages: 209--212
  year: 1927
wolf2019transformers:
  kind: article
  author: Wolf, Thomas and Debut, Lysandre and Sanh, Victor and others
  title: "{HuggingFace}'s {Transformers}: State-of-the-art Natural Language Processing"
  journal: arXiv preprint arXiv:1910.03771
  year: 2019
