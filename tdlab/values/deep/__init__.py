"""The network that DQN trains on minibatches, in float32."""
