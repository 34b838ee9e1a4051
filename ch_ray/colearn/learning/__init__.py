"""How the Learner trains: LoRA on prefix trees of lessons, with an exam before and after."""
