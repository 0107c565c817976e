# Reports each example to jostle and obeys its plan; runners/events.h describes both.
module JostleRSpec
  ESCAPES = { "\\" => "\\\\", "\t" => "\\t", "\n" => "\\n", "\r" => "\\r" }.freeze
  # Taken now, because specs stub the clock and File.
  CLOCK = Process.method(:clock_gettime)

  class << self
    attr_reader :plan, :ranks
    attr_accessor :plan_path

    # Waits until the specs have loaded, so that Bundler has chosen the version of json.
    def load(path)
      require "json"
      @plan = JSON.parse(File.read(path, encoding: "UTF-8"))
      @events = File.open(@plan["events"], "ab")
      @events.sync = true
      @process = Process.pid
      @ids = {}.compare_by_identity
    end

    def emit(*fields)
      return unless Process.pid == @process

      line = fields.map { |field| field.to_s.b.gsub(/[\\\t\n\r]/, ESCAPES) }.join("\t")
      @events.write("#{line}\n")
    end

    def now
      CLOCK.call(Process::CLOCK_MONOTONIC) * 1000
    end

    def id(example)
      @ids[example] || title(example)
    end

    def prepare(world)
      groups = world.example_groups.flat_map(&:descendants)
      name(groups.flat_map(&:examples))
      choose(world, groups) if plan["tests"]
      repeat(world, groups) if plan["repeat"]
    end

    def order(items)
      items.sort_by.with_index { |item, index| [ranks.fetch(item, -1), index] }
    end

    # RSpec asks this of its random order, to know whether to print a seed.
    def used?
      false
    end

    private

    # An example with no description gets one only from running, and that may change with its data.
    def title(example)
      file = example.metadata[:rerun_file_path].sub(%r{\A\./}, "")
      text = example.full_description.dup.force_encoding("UTF-8").scrub
      unnamed = example.metadata[:description].to_s.empty?
      "#{file}::#{unnamed ? "#{text.rstrip} [#{example.metadata[:scoped_id]}]" : text}"
    end

    def name(examples)
      counts = Hash.new(0)
      examples.each do |example|
        text = title(example)
        count = counts[text] += 1
        @ids[example] = count > 1 ? "#{text} ##{count}" : text
      end
    end

    # What is listed last must run last, so a group takes its last example's place.
    def choose(world, groups)
      listed = plan["tests"].each_with_index.to_h
      @ranks = {}.compare_by_identity
      groups.each do |group|
        world.filtered_examples[group] = group.examples.select { |each| listed.key?(id(each)) }
        world.filtered_examples[group].each do |example|
          rank = ranks[example] = listed[id(example)]
          group.parent_groups.each { |above| ranks[above] = [ranks.fetch(above, 0), rank].max }
          emit("fact", id(example), example.id) if listed.size <= 10
        end
      end
      forget_filtering(groups)
    end

    def repeat(world, groups)
      groups.each do |group|
        world.filtered_examples[group] = world.filtered_examples[group].flat_map do |example|
          twin = example.duplicate_with
          group.examples.delete(twin)
          @ids[twin] = id(example)
          ranks[twin] = ranks[example] if ranks
          [example, twin]
        end
      end
      forget_filtering(groups)
    end

    def forget_filtering(groups)
      groups.each { |group| group.instance_variable_set(:@descendant_filtered_examples, nil) }
    end
  end

  # Hears from RSpec's reporter, beside the user's formatters.
  class Listener
    NOTIFICATIONS = %i[example_started example_passed example_pending example_failed].freeze

    def example_started(notification)
      @started = JostleRSpec.now
      JostleRSpec.emit("start", JostleRSpec.id(notification.example), @started)
    end

    def example_passed(notification)
      finish("pass", notification)
    end

    def example_pending(notification)
      finish("skip", notification)
    end

    def example_failed(notification)
      error = notification.example.exception
      finish("fail", notification, error.class.name, error.message, Array(error.backtrace).join("\n"))
    end

    private

    def finish(event, notification, *failure)
      JostleRSpec.emit(event, JostleRSpec.id(notification.example), JostleRSpec.now - @started, *failure)
    end
  end

  # Joins RSpec::Core::Runner. Only the outermost run counts, since specs may run RSpec themselves.
  module Runner
    def run_specs(groups)
      return super if JostleRSpec.plan

      JostleRSpec.load(JostleRSpec.plan_path)
      jostle_begin
      super(JostleRSpec.ranks ? JostleRSpec.order(groups) : groups).tap { jostle_end }
    end

    private

    def jostle_begin
      JostleRSpec.emit("begin")
      if JostleRSpec.plan["measuring"]
        @configuration.force(fail_fast: false)
        ENV["RSPEC_RETRY_RETRY_COUNT"] = "1"
      end
      JostleRSpec.prepare(@world)
      registry = @configuration.ordering_registry
      if JostleRSpec.ranks
        %i[global random].each { |name| registry.register(name, JostleRSpec) }
      elsif registry.fetch(:global).is_a?(RSpec::Core::Ordering::Random)
        JostleRSpec.emit("shuffled")
      end
      @configuration.reporter.register_listener(Listener.new, *Listener::NOTIFICATIONS)
    end

    def jostle_end
      JostleRSpec.emit("error", "RSpec met an error outside its examples") if @world.non_example_failure
      JostleRSpec.emit("error", "RSpec stopped early") if @world.wants_to_quit
      JostleRSpec.emit("done")
    end
  end
end

# An `rspec` that a spec starts is not ours to report.
JostleRSpec.plan_path = ENV.delete("JOSTLE_PLAN")
RSpec::Core::Runner.prepend(JostleRSpec::Runner) if JostleRSpec.plan_path
